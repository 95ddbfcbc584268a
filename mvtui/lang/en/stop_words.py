"""Function words. Saved doc2feat models stem with `STOP_WORDS`: a change needs a new stemmer version."""

from mvtui.lang.wordlists import parse_words

STOP_WORDS = parse_words("""
'd 'll 'm 're 's 've a about absolutely actually after again against all almost along already also although
always am an and another any anybody anyone anything anyway are around as at away back be because been before
being between both but by ca came can come comes coming could d definitely did do does doing done down during
each either else enough especially etc even ever every everything few find first for found from get gets
getting give given gives go goes going gone got had has have having he her here hers herself him himself his
how however i if in instead into is it its itself just know least let ll lot lots m made make makes making
many may maybe me might more most much must my myself now of off often oh on once one ones only onto or other
others our ours out over own perhaps pretty probably put quite rather re really s said same saw say says
second see seem seemed seems seen shall she should simply since so some someone something still such sure t
take taken takes tell than that the their them themselves then there these they thing things think this those
though thought three through thus to too took totally try two under until up upon us ve very want wanted was
way we well went were what whatever when where whether which while who whole whom whose why will with within
wo would yes yet you your yours yourself
""")
MARKER_WORDS = parse_words("""
the and is was are were been have has had of in for with at from it this that you we they my your an will
would what when there just
""")
AUXILIARIES = parse_words("""
am is are was were 'm 're 's has have had 've do does did will 'll wo would 'd can ca cannot could should must
isnt arent wasnt werent dont doesnt didnt cant couldnt wont wouldnt
""")
