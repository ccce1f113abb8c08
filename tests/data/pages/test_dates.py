"""Pages' dates."""

import json
from datetime import UTC, date, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mimlviz
from mimlviz.data.pages.dates import date_of

SPELLINGS = (
    *("%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y-%m-%dT23:30:00-08:00", "%Y%m%d", "%Y.%m.%d", "%Y年%m月%d日"),
    *("%B %d, %Y", "%d %b %Y", "%d-%b-%Y", "%a, %d %b %Y 09:00:00 GMT", "%A, %B %d, %Y at 9:00 PM"),
    "%a %b %d %Y 09:00:00 GMT+0200 (Central European Summer Time)",
)


@given(st.dates(date(1980, 1, 1), date(2060, 1, 1)))
def test_a_date_reads_back_from_any_usual_spelling(day):
    seconds = int(datetime(day.year, day.month, day.day, 12, tzinfo=UTC).timestamp())
    numbers = (seconds, seconds * 1000, seconds * 10**6, (day - date(1899, 12, 30)).days)
    assert {date_of(text) for text in (*map(day.strftime, SPELLINGS), *map(str, numbers))} == {day}


def dates(load, *given, name="date"):
    corpus = load("\n".join(json.dumps({"text": "One.", name: value}) for value in given))
    return [page.date and str(page.date) for page in corpus.pages], corpus.skipped


def test_a_day_and_month_that_could_swap_are_reported_once_and_not_guessed(load):
    found, [report] = dates(load, "01/02/2024", "03/03/2024", "4.5.24", None)
    assert (found, report.where) == ([None, "2024-03-03", None, None], "line 1, date")
    assert "'01/02/2024' could have the day or the month first, like 1 more" in report.reason


def test_other_pages_may_show_which_comes_first(load):
    assert dates(load, "01/02/2024", "25/12/2024") == (["2024-02-01", "2024-12-25"], ())
    assert dates(load, "01/02/2024 9:00", "12/25/2024") == (["2024-01-02", "2024-12-25"], ())
    assert dates(load, "01/02/2024", "25/12/2024", "12/25/2024")[0] == [None, "2024-12-25", "2024-12-25"]


@pytest.mark.parametrize(
    "value", ["2024-02-30", "soon", "25 März 2024", "12:30", "April 25", "9" * 30, "{{ x }}"]
)
def test_what_is_no_date_is_reported_and_the_page_kept(load, value):
    found, [report] = dates(load, value)
    assert (found, "cannot be read as a date" in report.reason) == ([None], True)


@pytest.mark.parametrize(("name", "value"), [("published", True), ("time", "45 min"), ("date", "0000-00-00")])
def test_a_flag_or_a_duration_is_no_fault(load, name, value):
    assert dates(load, value, name=name) == ([None], ())


def test_the_header_comes_before_the_files_name(load):
    names = ["2020/01/02/a.md", "2020/2021-4-5-b.md", "c/20210406 c.md", "d-1234-56-78.md", "v1.2.3.md"]
    corpus = load({**dict.fromkeys(names, "One."), "2019-01-01-z.md": "---\ndate: 2022-03-04\n---\nOne."})
    expected = ["2022-03-04", "2020-01-02", "2021-04-05", "2021-04-06", "None", "None"]
    assert [str(page.date) for page in corpus.pages] == expected


def test_a_data_frames_dates():
    frame = pd.DataFrame(
        {"text": ["One.", "Two."], "Published at": pd.to_datetime(["2021-04-25 09:00", None])}
    )
    assert [page.date for page in mimlviz.load(frame).pages] == [date(2021, 4, 25), None]


def test_a_real_blog_is_dated_by_its_ids(shared):
    pages = mimlviz.load(shared("data/text/blog18f.jsonl.gz")).pages
    assert (min(page.date for page in pages), len(pages)) == (date(2014, 3, 19), 497)
