"""Each kind of construction gets its polarity from the bundled models."""

import pytest

# A text starts with its polarity: + positive, - negative, 0 neutral.
CONSTRUCTIONS = {
    (
        "en",
        "operator or adjective",
    ): "+so pretty|+I love it so much|+I like it very much|+more helpful|-pretty bad"
    "|+a pretty dress|+It was really good too|-too sweet|+awfully good",
    ("en", "unlisted noun"): "+I love this sarong|-the gazebo is awful|0I moved the trowel to the shed",
    (
        "en",
        "plain fact",
    ): "0I bought a size small|0I came in for back pain|0I don't know|0The film is set in London.",
    ("en", "past"): "-Their quality used to be great|-It used to be great|0I used to live there",
    ("en", "wish"): "-It would be great if someone answered the phone|-I wish it wasn't so thin"
    "|-Kindly improve your service|+I wish I had found it sooner",
    ("en", "modal"): "-It could have been better|-The staff should be more polite|+I would recommend it",
    (
        "en",
        "comparison",
    ): "+I've never had a better pizza|-It is cheaper and nicer elsewhere|+I couldn't be happier",
    ("en", "concession"): "+Pricey, but worth every penny|-Although it looks nice, it is useless",
    (
        "en",
        "missing apostrophe",
    ): "-We weren t happy|-The room wasn t clean|-I didn t like the breakfast|-isnt good",
    ("en", "rating"): "+10/10|-1/10|+5 stars|-2 out of 10",
    ("en", "non-answer"): "0Nothing|0Nothing to add|0Nothing to say|0No comment|0No Negative|0Good morning",
    (
        "en",
        "word sense",
    ): "+cold beer|-cold soup|-the portions are small|+the fees are low|-a hair in my food",
    ("en", "remedy"): "+The update fixed the bug|-The update didn't fix the bug|+the pain is gone",
    ("en", "misspelling"): "+amazng|-dissapointing|+deliciuos",
    (
        "hr",
        "joined negation",
    ): "-Nepreporučujem ovaj restoran.|-nepreporučam nikome|-Nepreporucujem!|-nesviđa mi se",
    (
        "hr",
        "emphatic bez",
    ): "+Bez sumnje ćemo se vratiti|+Bez daljnjega preporučujem|+Bez pretjerivanja odlično"
    "|+Bez sumnje odlično",
    ("hr", "negative concord"): "+Nikad nisam bio razočaran|-Nikada se ne bih vratio|-Ništa ne radi",
    ("hr", "plain fact"): "0Došla sam zbog bolova u leđima|0ne znam|0Naručili smo dvije juhe.",
    (
        "hr",
        "comparison",
    ): "+Bolju pizzu nisam jeo|-Goru uslugu nisam doživio|-Kod konkurencije je ukusnije i jeftinije"
    "|+Sto se tice okusa neam primjedbi",
    ("hr", "past and wish"): "-Nekad je bilo odlično|-da je bar bilo toplo|-Bilo bi lijepo da se netko javi",
    ("hr", "concession"): "+Skupo je, ali vrijedi svake kune",
    ("hr", "rating"): "+10/10|-1/10|+5+",
    ("hr", "non-answer"): "0Nemam komentara|0Ništa|0Dobar dan",
    ("hr", "unmet description"): "-Proizvod nije prema specifikaciji|-Soba nije ni nalik onoj sa slika",
    ("hr", "level"): "-Kvaliteta je jako niska|+Pouzdanost je visoka|-Mirovine su niske",
    ("hr", "predicate noun"): "-Jamstvo je obična šala|+Torta je čista poezija",
    ("hr", "duration"): "-Baterija ne izdrži ni pola dana|-Trebalo im je skoro tri tjedna",
    ("hr", "correction"): "+Nije skupo nego baš povoljno|-Nije brzo nego sporo",
    ("hr", "plot"): "0Junak nakon smrti majke odlazi u rat|0Roman govori o ljubavi i izdaji",
    ("hr", "derived form"): "+Pohvaliću ih|-o zastrašivanju i omalovažavanju stranaka",
    ("en", "fault"): "-The lift was out of order",
    ("hr", "word sense"): "+hladno pivo|-hladna juha|-porcije su male|+cijene su niske|-dlaka u hrani",
}
POLARITIES = {"+": "positive", "-": "negative", "0": "neutral"}


@pytest.mark.parametrize(("language", "kind"), CONSTRUCTIONS)
def test_a_construction_gets_its_polarity(cli, language, kind):
    expected = {case[1:]: POLARITIES[case[0]] for case in CONSTRUCTIONS[language, kind].split("|")}
    rows = cli("predict", "--json", "--lang", language, "--", *expected).json
    assert {row["text"]: row["polarity"] for row in rows} == expected
