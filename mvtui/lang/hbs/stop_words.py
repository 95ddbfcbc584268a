"""Function words. Saved doc2feat models stem with `STOP_WORDS`: a change needs a new stemmer version."""

from mvtui.lang.wordlists import parse_words

_UNINFLECTED = parse_words("""
a ako al ali apsolutno bar barem bas bi bih bila bile bili bilo bio bismo biste biti bude budu cak ce cemo ces
cete cini cu da dakle dalje definitivno do dok dosta dva dve dvije e eto evo ga gde gdje i iako ih ili im ima
imaju imala imali imam imamo imao imate imati inace ipak itd iz izmedju izuzetno ja jako je jedan jedina
jedini jedino jedna jedne jedno jednog jednoj jednom jednu jer jesam jest jeste jesu joj jos ju k kad kada
kakav kako kao kaze kazem kazu ko kod koga koliko kroz li ma mada malo me medju medjutim mene meni mi mislim
mnogo mnom moci mog moga mogao mogla mogli moglo mogu moj mom mora moram mozda moze mozemo mozete mu na nad
nakon nam nama naravno nas nego nekakav nesto nikakav niti njega njegov njemu njen njezin njih njihov njim
njima njoj nju no npr o obzirom od oko on onako onda opet osim ostalih ostalo ovaj ovakav ovako ovde ovdje pa
pak par pitanju po pod pored posle poslije posto potpuno pred preko prema pri prilicno pritom puno reci s sa
sad sada sam samo sasvim se sebe sebi si skoro skroz slucaju smo sta ste sto stvar stvari stvarno su sva
svakako sve svega svemu svi svih sviju svim svog svoga svoj svom svome ta tada taj takav tako takodje takodjer
tamo te tebe tek ti tice tih tim tj tko to tog toga toj toliko tom tome tomu treba trebalo tri tu tvoj u
uglavnom uopce uopste uvek uvijek uz vam vama vas vec veoma vi vise vrlo za zaista zapravo zar zasto zato zbog
zna znaci znam
""")
_PRONOUN_STEMS = parse_words("""
cij drug ist kakv koj moj nas nek nekakv nikakv njegov njen njezin njihov on ov ovakv svak svoj takv tvoj vas
""")
_PRONOUN_SUFFIXES = parse_words("a e i o u og oga om ome oj ih im ima eg ega em emu")
# HTML entities in text that another tool has tokenized: `& amp ; quot ;`.
_ENTITY_NAMES = parse_words("amp quot nbsp lt gt")

STOP_WORDS = (
    _UNINFLECTED | _ENTITY_NAMES | {stem + suffix for stem in _PRONOUN_STEMS for suffix in _PRONOUN_SUFFIXES}
)
MARKER_WORDS = parse_words("""
je su sam smo se bi bio bila bilo bili u na za od sa iz da sve sto koji koja kao ili ovo ovaj
""")
AUXILIARIES = parse_words("""
sam si je smo ste su nisam nisi nije nismo niste nisu cu ces ce cemo cete necu neces nece necemo necete bih bi
bismo biste
""")
