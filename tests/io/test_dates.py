from contextlib import suppress
from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mvtui.io.options import ReadOptions
from mvtui.io.schema.dates import find_date_column, is_date, is_date_column, parse_dates
from mvtui.io.schema.errors import AmbiguousColumn, UnknownDateOrder
from mvtui.io.table import open_table


def parse(cells, name="datum", order=None):
    return parse_dates(pl.Series(name, cells, pl.String), ReadOptions(date_order=order)).to_list()


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "3.9.2026.",
            "03.09.26",
            "3. 9. 2026. 14:30",
            "2026-09-03T23:30:00-05:00",
            "2026/09/03 10:15:00 AM GMT+2",
        ),
        *(
            "3. rujna 2026.",
            "3. septembar 2026",
            "03-Sep-26",
            "Sept. 3rd, 2026",
            "Thu, 03 Sep 2026 10:15:00 GMT",
        ),
        *(
            "Thu Sep 03 10:15:00 +0000 2026",
            "Reviewed in Germany on September 03, 2026",
            "3\xa0September 2026",
        ),
        *("20260903", "46268", "46268,5", "1788430500", "1788430500000"),
    ],
)
def test_a_date_is_parsed_in_any_format(cell):
    assert parse([cell, "", None, "jučer", "31.2.2026."]) == [date(2026, 9, 3), None, None, None, None]


def test_the_scalar_test_knows_month_names():
    assert is_date("5. siječnja 2027.") and not is_date("5 zvjezdica 2027")


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("play-scraper.csv", "at"),
        ("play-console.csv", "Review Submit Date and Time"),
        ("google-forms.csv", "Vremenska oznaka"),
        ("outscraper.csv", "review_timestamp"),
        ("qualtrics.csv", "StartDate"),
        ("surveymonkey.csv", "Start Date"),
        ("takeout.zip", "createTime"),
        ("dates-amazon.csv", "date"),
        ("dates-dd-mon-yy.csv", "datum"),
        ("dates-epoch.csv", "time"),
    ],
)
def test_the_date_column_of_an_export_is_found(cases_directory, name, column):
    sample = open_table(cases_directory / name).raw_table.sample
    assert find_date_column(sample) == column
    assert parse_dates(sample[column]).dt.strftime("%Y-%m").to_list() == ["2026-09"] * 6 + ["2026-10"] * 6


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("appVersion", ["10.11.12", "11.10.12"]),
        ("reviewCreatedVersion", ["4.1.12", "5.3.11"]),
        ("app", ["4.1.12", "4.2.10", "5.3.11"]),
        ("app", ["2024.1.3", "2024.2.11"]),
        ("pošta", ["51000", "31000"]),
        ("kupac", ["1788430500", "1788430501"]),
    ],
)
def test_versions_and_codes_are_not_dates(name, cells):
    assert not is_date_column(pl.Series(name, cells))


def test_any_cell_settles_the_order_of_day_and_month():
    assert parse(["03-01-2026", "03-20-2026"])[0] == date(2026, 3, 1)
    assert parse(["03/01/2026", "20/03/2026"])[0] == date(2026, 1, 3)
    assert parse(["3.1.2026.", "3.20.2026."]) == [date(2026, 1, 3), None]


@pytest.mark.parametrize(
    ("cells", "order", "expected"),
    [
        (["03/01/2026", "03/02/2026"], "mdy", date(2026, 3, 1)),
        (["03/01/2026", "03/20/2026", "20/03/2026"], "dmy", date(2026, 1, 3)),
        ([f"26-09-{day:02}" for day in range(1, 9)], "ymd", date(2026, 9, 1)),
    ],
)
def test_an_ambiguous_order_is_asked_for(cells, order, expected):
    assert is_date_column(pl.Series("datum", cells))
    with pytest.raises(UnknownDateOrder, match="date_order="):
        parse(cells)
    assert parse(cells, order=order)[0] == expected


def test_check_names_the_option_for_an_ambiguous_order(cli, cases_directory):
    path = cases_directory / "dates-us-ambiguous.csv"
    assert "--date-order mdy" in cli("data", "check", path, "--json").json[0]["date_problem"]
    assert cli("data", "check", path, "--date-order", "mdy", "--json").json[0]["last_date"] == "2026-03-12"
    assert "dmy, mdy or ymd" in cli("data", "check", path, "--date-order", "us", ok=False).stderr


def test_two_date_columns_are_listed():
    frame = pl.DataFrame({"Narudžba": ["1.9.2026.", "2.9.2026."], "dostava": ["3.9.2026.", "5.9.2026."]})
    with pytest.raises(AmbiguousColumn, match="'Narudžba', 'dostava'") as error_info:
        find_date_column(frame)
    assert error_info.value.option == "date"
    assert find_date_column(frame, ReadOptions(date="narudzba")) == "Narudžba"


FORMATS = ["%Y-%m-%d", "%d.%m.%Y.", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%m-%d-%Y", "%d-%b-%y", "%B %d, %Y"]


@settings(max_examples=60)
@given(
    st.lists(st.dates(date(1990, 1, 1), date(2060, 1, 1)), min_size=1, max_size=5), st.sampled_from(FORMATS)
)
def test_dates_are_read_exactly_or_refused(dates, date_format):
    try:
        assert parse([day.strftime(date_format) for day in dates]) == dates
    except UnknownDateOrder:
        assert all(day.day <= 12 for day in dates)


PIECES = st.sampled_from([*"0123/-.,: T٣²", "13", "2026", "99999999999", "Sep", "rujna", "e400", "nan"])


@settings(max_examples=80)
@given(st.lists(st.lists(PIECES, max_size=7).map("".join), max_size=4), st.sampled_from(["datum", "^x$"]))
def test_any_cells_give_plausible_dates_or_nulls(cells, name):
    with suppress(UnknownDateOrder):
        dates = parse(cells, name)
        assert len(dates) == len(cells) and all(day is None or 1900 <= day.year < 2100 for day in dates)
