"""Words that reverse, scale or override the sentiment of their neighbours."""

from mvtui.lang.wordlists import parse_words

NEGATORS = parse_words("""
not n't no never cannot without nothing none nobody nowhere neither nor hardly barely scarcely rarely seldom
dont didnt doesnt isnt wasnt arent werent cant couldnt wont wouldnt shouldnt hasnt havent hadnt aint
""")
DEGREE_WORDS = parse_words("""
very really so extremely incredibly absolutely totally completely utterly entirely truly highly quite
especially particularly exceptionally remarkably seriously thoroughly deeply genuinely hugely immensely
terribly awfully insanely ridiculously unbelievably amazingly surprisingly painfully downright damn most more
less least somewhat slightly fairly pretty rather kinda mildly moderately relatively reasonably partly mostly
almost nearly too overly excessively needlessly definitely shockingly outrageously freaking simply soo wildly
extraordinarily tremendously exceedingly severely consistently sorta partially marginally occasionally
sometimes vaguely generally unnecessarily
""")
CONTRAST_WORDS = parse_words("""
but however although though despite whereas except albeit nevertheless nonetheless
""")
