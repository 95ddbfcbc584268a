"""Croatian, Bosnian and Serbian rules for `mvtui.lang.parts_of_speech`."""

import re
from collections.abc import Mapping

from mvtui.lang.wordlists import parse_words

CONJUNCTION = "i"
DETERMINERS = frozenset(
    {"ovaj", "taj", "onaj", "jedan", "sav", "svim", "svima", "cijeli", "ceo"}
    | {
        stem + suffix
        for stem in parse_words(
            "ov moj nas vas njihov njegov njezin svoj svak nek nikakv takv ovakv cijel cel"
        )
        for suffix in ("", "a", "e", "i", "u", "og", "om", "oj", "ih", "im", "eg", "em")
    }
)
PREPOSITIONS = parse_words("""
u na za od do sa s iz uz bez o po pri kod zbog oko prema preko kroz nakon umjesto umesto tijekom tokom prije
pre poput unutar izvan van blizu protiv putem usred pokraj nekoliko
""")
COPULAS = parse_words("je su nije nisu")
PREDICATE_MARKERS = parse_words("""
ne se sam smo ste nisam nismo niste cu cemo ce ces necu necemo nece bi bih bismo moze mogu mozete mora moram
treba bio bila bilo bili bile biti bude mi me ga nam vam ih li
""")
VAGUE_NOUNS = parse_words("""
put puta dan dana tjedan nedelja mjesec mesec godina sat sata sati minuta minut min sekunda trenutak vrijeme
vreme vremena jutro vecer noc danas sutra jucer juce vikend stvar nacin vrsta dio deo dijela dela pola pol
komad kraj pocetak strana broj razlog slucaj cinjenica primjer primer obzir odnos smisao ideja prilika potreba
mjera mera razina nivo red pitanje odgovor rezultat razlika ljudi covjek covek osoba zena muskarac svijet svet
zivot ruka oko oci glava prijatelj obitelj porodica muz suprug supruga sin kci majka otac brat sestra problem
prigovor primjedba primedba recenzija komentar misljenje iskustvo dojam ocjena ocena zvjezdica zvezdica mana
greska plus minus prednost nedostatak mjesto mesto ime rijec rec pozdrav poz bog ocekivanje iznenadjenje
uzitak zadovoljstvo petica desetka desetak pet cetiri deset sest sedam osam devet sto kn kuna din dinara eur
dolar euro opcenito posebice odnosno remek promasaj smece razocaranje hit pogodak biser dvoje troje oba obje
niz god rok povijest istorija
""")
WHOLE_NOUNS = parse_words("""
proizvod narudzba porudzbina narudzbina artikl stavka predmet roba kupnja kupovina tvrtka firma marka trgovina
ducan prodavnica restoran hotel film serija knjiga igra aplikacija telefon mobitel uredjaj
""")

_NOUN_SUFFIX = re.compile(
    r".{2,}(ost|osti|[czrgf]ij[aiu]|stv[oau]|[ae]nj[eau]|ic[aeiu]|ac|telj[aiu]?|ama|izam)"
)
_VERB_SUFFIX = re.compile(r".{2,}([iu]ti|[aie]mo|jte|[au]ju|uj[ei]m?|[aiu]o|[aiu]l[io]|[ai]vam)")
# Oblique cases of nouns such as `salata` have these too.
_AMBIGUOUS_VERB_SUFFIX = re.compile(r".{2,}([ae]ti|[aie]te|iju|[ai]ci)")
_ADJECTIVE_SUFFIX = re.compile(r".{3,}(ih|[^rb]oj|[^l]og|im|[scz]k[io])|naj.{4,}")
# The stem of an adjective in -an or -en, or of a passive participle.
_ADJECTIVE_STEM = re.compile(r".{2,}([^aeiou]n|[ae]n|[ji]iv|av|ast)[aeiou]?")
_OBLIQUE_FORM = re.compile(r".*(u|[aeio]m|[ai]ma|ih|oj|...[oe]v[ae])")
_AFFIXES = re.compile(
    r"(?<=...)[oe]v[aie]$|(?<=....)(ic|lj[ae][cn]|a?telj|[ae]nj|[ae]n|a?c|sk|stv|ost|n)[aeio]?$"
)
_PALATALIZATIONS = str.maketrans("cz", "kg")
_MIN_FORM_SHARE = 0.05
_MIN_SINGULAR_SHARE = 0.15


def score_forms(form_counts: Mapping[str, int]) -> float:
    """A noun has one gender, and so lacks the suffixes of agreement and of conjugation."""
    total = sum(form_counts.values())

    def compute_share(pattern: re.Pattern[str]) -> float:
        return sum(count for form, count in form_counts.items() if pattern.fullmatch(form)) / total

    finals = {form[-1] for form, count in form_counts.items() if count >= _MIN_FORM_SHARE * total}
    has_several_genders = "o" in finals and bool(finals - set("oaum"))
    other_share = compute_share(_VERB_SUFFIX) + compute_share(_ADJECTIVE_SUFFIX)
    score = (
        0.5 * compute_share(_NOUN_SUFFIX)
        - min(5 * other_share + compute_share(_AMBIGUOUS_VERB_SUFFIX), 0.7)
        - 0.5 * has_several_genders
    )
    return max(score - 0.2 * compute_share(_ADJECTIVE_STEM), -1)


def select_base_form(form_weights: Mapping[str, float]) -> str:
    """Return the heaviest form that may be a nominative. A masculine or neuter singular wins unless rare."""
    forms = sorted(
        form_weights, key=lambda form: (bool(_OBLIQUE_FORM.fullmatch(form)), -form_weights[form], form)
    )
    min_weight = _MIN_SINGULAR_SHARE * form_weights[forms[0]]
    singulars = (form for form in forms if form[-1] not in "aeiu" and not _OBLIQUE_FORM.fullmatch(form))
    return next((form for form in singulars if form_weights[form] >= min_weight), forms[0])


def find_root(base_form: str) -> str:
    root = _remove_final_vowel(_AFFIXES.sub("", base_form))
    return root[:-1] + root[-1].translate(_PALATALIZATIONS)


def format_seed(base_form: str) -> str:
    return f"{_remove_final_vowel(base_form)}-"


def _remove_final_vowel(form: str) -> str:
    return re.sub(r"(?<=...)[aeiou]$", "", form)
