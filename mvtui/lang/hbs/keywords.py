"""Croatian, Bosnian and Serbian keywords of tables, as regular expressions over folded text."""

_ADJECTIVE = "(an|n[oaie]|nost)"

PATTERNS = {
    # Words of column names.
    "text": (
        "tekst(ovi)?|recenzij[ae]|komentar[ia]?|recenic[ae]|fraz[ae]|izraz|sadrzaj|poruk[ae]|misljenj[ae]|"
        "dojam|dojmovi|utisak|utisci|osvrti?|dokument|rijec|rec"
    ),
    "answer": "odgovor|prijedlo(g|zi)|sugestij[ae]",
    "title": "naslov|sazetak",
    "pros": "prednosti|pohval[ae]|pozitivn[oaie]|plusevi",
    "cons": "nedosta(tak|t?ci)|mane|zamj?erk[ae]|prituzb[ae]|negativn[oaie]|minusi",
    "reply": "vlasnika?|domacina?|prodavaca|programera|uprave",
    "business": "hotela|restorana|objekta|tvrtke|firme|trgovine|nas",
    "original": "izvorn[iao]|originaln[iao]",
    "class": "labela|oznak[ae]|klasa|razred|polaritet|stav|ton",
    "rating": "rejting|ocj?en[ae]",
    "stars": "zvj?ezdic[ae]",
    "qualifier": "kupca|gosta|korisnika|klijenta|broj|ukupna|vas[aei]?|tvoj[aei]?|dodatn[iae]|ostal[iae]",
    "identifier": "sifra",
    "author": "anotator|ocj?enjivac|oznacivac|recenzent|autor|korisnik",
    "ordinal": "br",
    "row_number": "rb|rbr|redni",
    "counter": "lajkov[ia]|glasov[ia]",
    "metadata": "godina|dob|cij?ena|spol|pol",
    "date": "datum|vrij?eme|vremenska|dan|mj?esec|objavljeno|kreirano",
    "secondary_date": "azurira(no|nja)|izmj?en(e|jeno)|zavrsetka|rodj?enja|izvoza|boravka|dolaska|odlaska",
    "version": "verzij[ae]|inacic[ae]|izdanje",
    "month": "mj?eseci?",
    "week": "tjed(an|ni)|nedj?elja|sedmica",
    "quarter": "kvartali?|tromj?esecje",
    "question": "sto|sta|kako|zasto|koliko|kak(av|v[ao])|imate|zelite|opisite|napisite|molimo",
    "respondent": "vas[aei]?|vam|nam|ste|biste|mislite|imate|bismo",
    "note": "napomen[ae]|primj?edb[ae]|opis",
    "what": "st[oa]",
    "liking": "svi(d?j?elo|dj?a)|dopa(lo|da)|najbolje|pohvalili",
    "disliking": "poboljsa(ti|li|mo)|popravi(ti|li|mo)|promi?j?eni(ti|li)|smeta(lo)?|najmanje",
    # Words of labels.
    "very_negative": f"uzas{_ADJECTIVE}?|groz{_ADJECTIVE}|ocaj{_ADJECTIVE}|katastrofa(lno)?",
    "negative": f"negativ{_ADJECTIVE}?|los[eai]?|slab[oa]?|nedovolj{_ADJECTIVE}",
    "neutral": (
        f"neutral{_ADJECTIVE}|mi?j?esovit[oai]?|(po)?mi?j?esan[oai]?|o?srednj[eai]|prosj?ec{_ADJECTIVE}|"
        f"dovolj{_ADJECTIVE}|neodluc{_ADJECTIVE}"
    ),
    "positive": f"poz|pozitiv({_ADJECTIVE}|e)?|positiv{_ADJECTIVE}?|dobar|dobr[oai]",
    "very_positive": f"odlic{_ADJECTIVE}|izvrs(tan|n[oai])|super|sjaj{_ADJECTIVE}|savrsen[oai]?",
    "agreement": f"zadovolj{_ADJECTIVE}(/n?a)?|slazem|vj?ero[jv]atno",
    "disagreement": f"nezadovolj{_ADJECTIVE}(/n?a)?",
    "yes": "da",
    "no": "ne",
    "negation": "ne|nisam|nije",
    "neither": "ni|niti",
    "intensifier": "vrlo|jako|veoma",
    "negative_intensifier": "uop[cs]t?e|nimalo",
    "maximizer": "izrazito|iznimno|izuzetno|potpuno(sti)?|sasvim",
    "downtoner": "blago|malo|donekle|uglavnom|dj?elomicno|delimicno",
    "label_filler": "se|sam|u",
    # Whole cells.
    "no_label": "ne znam|nije primj?enjivo|bez odgovora",
    "placeholder": "nista( posebno)?|nemam?( (ih|komentara|primj?edbi|zamj?erki))?|bez komentara|ne",
    "total": "(sve)?ukupno|zbroj|zbir|suma",
    "mean": "prosj?ek|prosj?ecna ocj?ena|srednja vrij?ednost",
    "export_stamp": "izvezeno|generirano|preuzeto",
    "salutation": r"postovan[ia]|drag[ia] gost\w*|hvala( vam)? (na|za) (vas|recenzij|ocj?en|komentar)\w*",
    "subheader": "(otvoreni )?odgovor",
    "translation_marker": "pre(veo|vodi)( je)? google|prij?evod:? google|prevedeno (s|pomocu) googlea",
    "original_marker": "izvorn(o|ik)",
    # Labels that also end an ordinary sentence, after a comma.
    "sentence_ending": ".*(dob|los|odli|super|uzas).*|da|ne",
}

# The Croatian name, then the Serbian one, each with its genitive and its abbreviation.
MONTHS = (
    "sij(ecanj|ecnja)?|januara?",
    "velj(ac[ae])?|februara?",
    "ozu(jak|jka)?|marta?",
    "tra(vanj|vnja)?|aprila?",
    "svi(banj|bnja)?|maja?",
    "lip(anj|nja)?|jun[ai]?",
    "srp(anj|nja)?|jul[ai]?",
    "kol(ovoza?)?|a[uv]g(usta?)?",
    "ruj(an|na)?|septemb(ar|ra)",
    "lis(topada?)?|okt(obar|obra)?",
    "stu(deni|denoga?)?|novemb(ar|ra)",
    "pro(sinac|sinca)?|decemb(ar|ra)",
)
NUMBERS = ("jed(an|na)", "dva|dvij?e", "tri", "cetiri", "pet", "sest", "sedam", "osam", "devet", "deset")
