"""Evaluations that apply to any subject, as a verbose regular expression."""

GENERIC_SENTIMENT_PATTERN = r"""
  good|great|excellent|amazing|awesome|brilliant|fantastic|wonderful|perfect(ly)?|best|better|fine|nice|ok(ay)?
| superb|outstanding|fabulous|terrific|incredible|exceptional|lovely|decent|mediocre
| (un)?happy|(dis)?satisfied
| bad(ly)?|poor(ly)?|awful|terrible|horrible|dreadful|lousy|worst|worse|sucks?|thanks?|unfortunately|pleased
| (lov|hat|dislik)(e|es|ed|ing)|liked|(enjoy|recommend|disappoint)(s|ed|ing|ment|able)?
"""
