"""Evaluations that apply to any subject, as a verbose regular expression."""

GENERIC_SENTIMENT_PATTERN = r"""
  (pre|naj)?(odlic|izvrs(?=[nta])|izvanred|savrsen|fenomenal|fantastic|vrhunsk|sjaj|divn|divan|korekt|solid)\w*
| (pohval|(ne)?prepor[uo][kc]|(pre|ne)?zadovolj|odusevlj|razocar|katastrof|uzas|groz[na]|ocaj|odvrat)\w*
| (perfekt|genijal|besprijekor|besprekor|predivn|sramot|(ispod|iznad)?prosjec|(ispod|iznad)?prosec|osrednj)\w*
| (pre)?dob(ar|r([aeiou]|o[gjm]|i[hm]))|(naj)?(bolj|gor|losij)([aeiu]|e[gm]|i[hm]|o[jm])
| (pre)?los([aeiou]|e[gm]|i[hm]|o[jm])?|(pre)?l(ij)?ep([aeiou]|o[gjm]|i[hm])?
| zamj?erk[aeiu]|nastavi\w*|utis(ak|ci)
| super|ok|okej|top|ekstra|extra|bravo|hvala|cast|steta|nazalost|svidja|svid[aji]\w*
"""
