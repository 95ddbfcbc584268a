import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mvtui import limits
from mvtui.errors import MvtuiError
from mvtui.io.table import open_table

ROWS = [("dobra hrana", "5"), ("spora usluga", "1")]
RECORDS = [{"text": text, "rating": int(label)} for text, label in ROWS]
FUZZ = settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.parametrize(
    "document",
    [
        {"message": "success", "data": {"items": RECORDS}, "errors": [], "links": [{"rel": "next"}]},
        {"displayName": {"text": "Konoba"}, "rating": 4.5, "reviews": RECORDS},
        {"reviews": {"r1": RECORDS[0], "r2": RECORDS[1]}},
        [{"name": "Konoba", "rating": 4.2, "reviews_data": [record]} for record in RECORDS],
        {"text": [text for text, _ in ROWS], "rating": [5, 1]},
        {"text": {"0": ROWS[0][0], "1": ROWS[1][0]}, "rating": {"0": 5, "1": 1}},
        {"data": [{"id": "a1", "attributes": {"body": text, "rating": label}} for text, label in ROWS]},
        {
            "feed": {
                "title": {"label": "Customer Reviews"},
                "entry": [
                    {
                        "content": {"label": text, "attributes": {"type": "text"}},
                        "im:rating": {"label": label},
                        "im:contentType": {"attributes": {"term": "Application", "label": "Application"}},
                    }
                    for text, label in ROWS
                ],
            }
        },
        {
            "reviews": [
                {
                    "comments": [
                        {"userComment": {"text": text, "starRating": label}},
                        {"developerComment": {"text": "Hvala"}},
                    ]
                }
                for text, label in ROWS
            ]
        },
        {"reviews": [record | {"replies": [{"text": "Hvala"}]} for record in RECORDS]},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_wrapped_and_nested_records_are_found(write_file, read_rows, document, indent):
    assert read_rows(write_file(json.dumps(document, indent=indent), "a.json")) == ROWS


def test_each_line_may_be_a_page(write_file, read_rows):
    assert read_rows(write_file("\n".join([json.dumps({"reviews": RECORDS})] * 2), "a.jsonl")) == ROWS * 2


def test_a_document_on_one_line_may_exceed_the_line_limit(write_file, read_rows, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_CHARACTERS", 1000)
    assert read_rows(write_file(json.dumps({"reviews": RECORDS * 100}), "a.json")) == ROWS * 100


def test_reviews_grouped_by_place_get_its_name(write_file):
    places = [{"name": name, "reviews": [record]} for name, record in zip("AB", RECORDS, strict=True)]
    (chunk,) = open_table(write_file(json.dumps({"places": places}))).iter_chunks()
    assert chunk.frame["parent_name"].to_list() == ["A", "B"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"old": RECORDS, "new": RECORDS}), "several lists of reviews: 'old', 'new'"),
        ('{"reviews": []}', "no rows"),
        ('{"reviews": [], "count": 0}', "no rows"),
        ("[1, 2]", "array of objects"),
        ('{"reviews": [{"text": "a"}', "not valid JSON"),
        ('```json\n{\n"reviews": []\n}\n```', "Line 1"),
        ('{"a": ' * 100 + "1" + "}" * 100, "limit of 64 levels"),
        ('{"text": "a"}\n{"text": "b", "x": ' + "[" * 100 + "]" * 100 + "}", "limit of 64 levels"),
    ],
)
def test_invalid_json_is_refused(write_file, read_rows, content, message):
    with pytest.raises(MvtuiError, match=message):
        read_rows(write_file(content, "a.json"))


KEYS = st.sampled_from(
    ["text", "reviews", "rating", "label", "name", "reply", "user", "1", "", "a.b", "\ud83d"]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "dobra hrana", "ONE", "\ud83d"]),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(KEYS, values, max_size=3),
)


@FUZZ
@given(st.lists(VALUES, min_size=1, max_size=2))
def test_any_json_is_read_or_refused_with_a_message(write_file, read_rows, documents):
    try:
        rows = read_rows(write_file("\n".join(map(json.dumps, documents)), "a.json"))
    except MvtuiError as error:
        assert "a.json" in str(error) and "failed on" not in str(error)
    else:
        assert rows


@FUZZ
@given(st.lists(st.sampled_from(["data", "result", "items", "reviews", "page"]), max_size=5), st.booleans())
def test_no_wrapping_changes_the_rows(write_file, read_rows, keys, has_siblings):
    document = RECORDS
    for key in keys:
        document = {key: document} | ({"total": 2, "next": None, "meta": {"id": "x"}} if has_siblings else {})
    assert read_rows(write_file(json.dumps(document), "a.json")) == ROWS
