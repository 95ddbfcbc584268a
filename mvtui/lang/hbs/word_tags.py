"""Evidence for `mvtui.lang.clause_patterns.tag_word`."""

from mvtui.lang.wordlists import parse_words

DETERMINERS = parse_words("ovaj ova ovo taj ta njihov njihova vas vasa moj moja cijeli cijela ceo cela sama")
ADVERBS = parse_words(
    "uvijek uvek opet takodjer takodje isto inace stalno cesto redovito redovno odmah danas vec jos se mi nam"
)
PLURAL_VERBS = parse_words("su nisu bili bile")
VERBS = parse_words("""
bio bila bilo ima nema moze mora treba radi kasni traje stize dolazi ide stoji kosta vrijedi vredi valja fali
nedostaje izgleda djeluje deluje drzi puni prazni grije greje smrdi mirise puca curi zna zeli daje ceka
""")
VERB_PATTERN = r"\w{2,}(ao|io|eo|uje|uju|aju|ira|[ai]l[aoi]|gl[aoi])|(do|pro|iza)sl[aoie]"
ADJECTIVE_PATTERN = r"""
  (pre|ne|naj)?
  ( \w+[^aeiou]n | \w{2,}(sk|ck|iv|ast|en|iran|ovan|avan|at) | \w{3,}ij(?=[ie])
  | brz|spor|topl|vruc|svje?z|svez|fin|skup|jeftin|mal|velik|suh|suv|tvrd|mek|mekan|slan|slatk|ljut|gork
  | kisel|sirov|star|nov|cist|prljav|hrskav|gnjecav|mlak|slab|jak|lak|lagan|tesk|tank|debel|dug|kratk|tih|blag
  | visok|nisk|sirok|usk|drag|drsk|pun|gust|rijetk|retk|zdrav|kuhan|kuvan|domac
  ) ([aeiou]|o[gjm]|i[hm]|e[gm])?
| \w{2,}[bcdjlmrstvz]an | (pre)?(topao|sladak|tezak|nizak|kratak|tanak|uzak|drzak)
"""
# Oblique cases, first- and second-person verbs, and prepositions and adverbs that are not stop words.
NON_SUBJECT_PATTERN = r"\w+(u|om|ama|ima|[aei]m|[aei]mo|[aei]ti|[ai]te)"
NON_SUBJECT_PATTERN += "|pre|prije|poslije|umj?esto|daleko|nic(eg|ega)|vise|taman"
PLURAL_PATTERN = r"\w+[ie]"
NOUN_EXCEPTIONS = parse_words("""
cijena cijene cena cene scena scene ocjena ocena salata salate vrata aparat rezultat restoran ekran program
sistem problem krevet video radio sladoled teren bazen kabina posao prodavac pecivo gorivo
""")
