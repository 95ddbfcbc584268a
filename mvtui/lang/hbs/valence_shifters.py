"""Words that reverse, scale or override the sentiment of their neighbours."""

from mvtui.lang.wordlists import parse_words

NEGATORS = parse_words("""
ne nije nisu nisam nisi nismo niste nema nemam nemas nemamo nemate nemaju necu neces nece necemo necete nemoj
nemojte nemojmo nemoguce nebi nebih bez nimalo nikako niposto nikad nikada ni niti nista nitko niko nigde
nijedan nijedna nijedno nikakav nikakva nikakvo nikakve nikakvih nikakvog nedovoljno premalo nigdje neam
""")
DEGREE_WORDS = parse_words("""
vrlo jako veoma bas stvarno zaista doista uistinu zbilja istinski izuzetno iznimno izrazito izvanredno krajnje
ekstremno apsolutno potpuno totalno posve sasvim skroz maksimalno uzasno strasno grozno strahovito stravicno
jezivo nevjerojatno nevjerovatno neverovatno ludo suludo brutalno vraski pakleno prokleto jebeno nenormalno
neopisivo beskrajno neizmjerno neizmerno silno duboko itekako osobito narocito posebno nadasve tako toliko
mnogo puno znatno daleko dosta prilicno poprilicno iznenadujuce zapanjujuce nepodnosljivo ocajno smrtno mega
ultra pomalo malo malcice malko mrvicu blago donekle delomicno delimicno relativno umjereno umereno uglavnom
gotovo skoro jedva tek manje rijetko retko previse suvise isuvise odvise pretjerano preterano nepotrebno
kompletno davolski debelo definitivno nesumnjivo ful najvise mrvu lagano delom dijelom razmjerno vecinom
pretezno ponesto nekako neznatno mjestimice mjestimicno mestimicno povremeno ponekad katkad naizgled navodno
polovicno odvec prekomjerno prekomerno napadno iznenadjujuce djavolski djelomicno
""")
CONTRAST_WORDS = parse_words("""
ali al no medutim nego iako premda mada unatoc usprkos uprkos jedino osim medjutim dok
""")
