"""English keywords of tables, as regular expressions over folded text."""

PATTERNS = {
    # Words of column names.
    "text": (
        "texts?|reviews?|comments?|sentences?|phrases?|content|body|messages?|feedback|opinions?|tweets?|"
        "documents?|words?"
    ),
    "answer": "answer|response|suggestions?|testimonials?|verbatims?",
    "title": "title|headline|heading|subject|summary",
    "pros": "pros|positives?|liked|advantages|strengths",
    "cons": "cons|negatives?|disliked|disadvantages|weaknesses",
    "reply": "repl(y|ies|ied)|owner|developer|management|manager|merchant|seller|host",
    "business": "hotel|property|business|company|store|vendor|agent|our",
    "original": "original",
    "class": "labels?|sentiments?|class|polarity|target",
    "rating": "ratings?|scores?|grade|overall|nps|csat",
    "stars": "stars?",
    "qualifier": (
        "full|raw|clean|customer|user|guest|reviewer|gold|true|final|my|your|the|of|original|other|published"
    ),
    "identifier": "ids?|uuid|guid|email",
    "author": "raters?|annotators?|reviewer|author|worker|user|username",
    "ordinal": "no|nr|number",
    "row_number": "index|idx|unnamed|row|line",
    "counter": "counts?|votes?|likes?|helpful|useful|thumbs|views",
    "metadata": (
        "year|age|price|url|fold|split|length|coverage|verified|gender|finished|progress|duration|status"
    ),
    "date": (
        "date|datetime|time|timestamp|created|posted|published|submitted|at|day|month|epoch|millis|seconds"
    ),
    "secondary_date": (
        "updated?|edit(ed)?|modified|end|ended|completion|recorded|scraped|crawled|exported|birth|"
        "check(in|out)?|stay|travel|trip"
    ),
    "version": "versions?|ver|build|release|firmware",
    "month": "month(s|ly)?",
    "week": "week(s|ly)?",
    "quarter": "quarter(s|ly)?",
    "question": "what|how|why|which|do|is|any|anything|please|tell",
    "respondent": "you|your|us|we|comments?|feedback|suggestions?",
    "note": "notes?|remarks?|description",
    "what": "what",
    "liking": "liked?|love|enjoy(ed)?|best",
    "disliking": "dislike|improved?|better|worst|least|wrong",
    # Words of labels.
    "very_negative": "terrible|awful|horrible|worst",
    "negative": "neg|negative|bad|poor|dislike|unhappy|detractor|-|👎",
    "neutral": "neu|neut|neutr|neutral|mix|mixed|ok|okay|average|fair|passive|undecided",
    "positive": r"pos|positive|good|like|happy|promoter|\+|👍",
    "very_positive": "excellent|great|best|outstanding",
    "agreement": "satisfied|agree|likely",
    "disagreement": "(dis|un)satisfied|disagree|unlikely",
    "yes": "true|yes",
    "no": "false|no",
    "negation": "not|didn|don",
    "neither": "neither|nor",
    "intensifier": "very|strongly|highly",
    "negative_intensifier": "all",
    "maximizer": "extremely|completely|totally",
    "downtoner": "slightly|somewhat|weakly|mostly|fairly|rather|moderately",
    "label_filler": "i|am|at",
    # Whole cells.
    "no_label": r"na|#?n/a|nan|null|none|\?|not applicable|(i )?(don't|do not) know|star rating unspecified",
    "placeholder": (
        "no (negatives?|positives?|comments?|complaints?)|nothing( at all| really| to (add|report|mention))?|"
        "none|n/?a|nil|no|there are no comments available for this review"
    ),
    "total": "(grand |sub ?)?totals?|sum",
    "mean": "average|avg|mean|count",
    "export_stamp": "exported|generated|downloaded",
    "salutation": r"dear|thank you( \w+){0,2} for your|thanks for your",
    "subheader": "(open-ended )?response",
    "translation_marker": "translated by google",
    "original_marker": "original",
    # Labels that also end an ordinary sentence, after a comma.
    "sentence_ending": ".*(good|bad|great|ok).*|no|yes|one|two|three|four|five",
}

MONTHS = (
    "jan(uary)?", "feb(ruary)?", "mar(ch)?", "apr(il)?", "may", "june?", "july?", "aug(ust)?",
    "sep(t|tember)?", "oct(ober)?", "nov(ember)?", "dec(ember)?",
)  # fmt: skip
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
