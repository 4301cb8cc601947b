"""Dates and numbers as people write them are typed by the whole field, and `verify` follows."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from graphs import run, write
from guesses import built
from hypothesis import given
from hypothesis import strategies as st

from squashage.text import written_dates, written_numbers

DAYS = [date(2024, 12, 31), date(2024, 2, 29), date(2023, 1, 5)]
DAY_FIRST = ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d %B %Y", "%d-%b-%Y", "%Y/%m/%d", "%Y年%m月%d日"]
MONTH_FIRST = ["%m/%d/%Y", "%b %d, %Y", "%A, %B %d, %Y"]


def typed(key, values):
    return built({"rows.json": [{"id": n, key: one} for n, one in enumerate(values)]}).all(key)


@pytest.mark.parametrize("form", DAY_FIRST + MONTH_FIRST)
def test_a_field_of_dates(form):
    assert typed("seen", [day.strftime(form) for day in DAYS]) == [
        (day.isoformat(), "date") for day in DAYS
    ]


@given(
    st.datetimes(datetime(1000, 1, 1), datetime(9999, 1, 1)),
    st.sampled_from(DAY_FIRST + MONTH_FIRST),
    st.sampled_from([" %H:%M:%S", ", %I:%M:%S %p"]),
)
def test_every_time_that_strftime_writes_is_read_back(time, day, clock):
    order = written_dates.DAY_FIRST if day in DAY_FIRST else written_dates.MONTH_FIRST
    read = written_dates.as_xsd(time.strftime(day + clock), order)
    assert read == time.isoformat(timespec="seconds")


@pytest.mark.parametrize(
    "text", ["31. Dezember 2024", "31 décembre 2024", "31 de diciembre de 2024", "DEC 31st, 2024"]
)
def test_the_names_of_months(text):
    assert typed("seen", [text]) == [("2024-12-31", "date")]


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(["31/12/2024", "12/31/2024"], id="both orders"),
        pytest.param(["31/12/2024", "30/02/2024"], id="no such day"),
        pytest.param(["31/12/2024", "soon"], id="a word"),
        pytest.param(["31/12/24", "30/11/24"], id="a short year"),
        pytest.param(["007", "012"], id="a leading zero"),
        pytest.param(["1.9", "1.10", "1.11"], id="sections"),
        pytest.param(["10115", "80331", "50667"], id="one width"),
    ],
)
def test_a_field_stays_text_unless_one_reading_fits_all(values):
    assert typed("seen", values) == values


def test_one_late_value_decides_for_the_whole_field():
    days = [date(2000 + n % 20, n % 12 + 1, n % 11 + 1) for n in range(3000)] + [DAYS[0]]
    found = typed("seen", [day.strftime("%m/%d/%Y") for day in days])
    assert found == [(day.isoformat(), "date") for day in days]


@pytest.mark.parametrize(
    ("values", "ways"),
    [
        (["01/02/2024", "03/04/2024"], ["day-month-year", "month-day-year"]),
        (["1.234", "2.500"], ["/amount decimal", "integer --from 1.234,5"]),
    ],
)
def test_two_readings_are_a_doubt(values, ways):
    assert typed("amount", values) == values
    said = " ".join(run("build", "dump", "-o", "again.nq").stderr.split())
    assert "can be read in another way too" in said
    assert all(way in said for way in ways)


@pytest.mark.parametrize(
    "values",
    [["1234.50", "-7.25"], ["1,234.50", "-7.25"], ["1.234,50", "-7,25"], ["1'234.50", "-7.25"]],
)
def test_a_field_of_amounts(values):
    assert typed("price", values) == [("1234.50", "decimal"), ("-7.25", "decimal")]


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_every_number_that_format_writes_is_read_back(number, marks):
    text = f"{number:,}".translate(str.maketrans(",.", marks))
    assert Decimal(written_numbers.as_xsd(text, "1{}234{}5".format(*marks))) == number


@pytest.mark.parametrize("key", ["zip", "phone", "version", "order_id", "telefono"])
def test_a_code_stays_text(key):
    assert typed(key, ["12", "7", "345"]) == ["12", "7", "345"]


def test_the_value_of_a_telephone_number_stays_text():
    numbers = ["6202982781", "3168543535"]
    rows = [{"id": n, "telecom": [{"value": one}]} for n, one in enumerate(numbers)]
    assert built({"clinics.json": rows}).all("value") == numbers


def test_blanks_among_numbers_and_dates_are_no_values():
    assert typed("stock", ["3", "NULL", "", "N/A", "12"]) == [("3", "integer"), ("12", "integer")]


def test_a_filter_and_a_sum_work_on_amounts_that_were_texts():
    rows = [{"price": "12.50", "stock": "NULL"}, {"price": "8.00", "stock": "3"}]
    built({"goods.json": [*rows, {"price": "9.75", "stock": "4"}]})
    query = "SELECT (SUM(?n) AS ?sum) { ?s vocab:price ?p ; vocab:stock ?n FILTER(?p > 9) }"
    assert run("query", "out.nq", query, "--format", "csv").stdout.split() == ["sum", "4"]


@pytest.mark.parametrize("in_a_second", [1, 1000])
def test_times_since_1970(in_a_second):
    times = [datetime(2024, 5, 10, 8, 0, 7, tzinfo=UTC) + timedelta(days=n) for n in range(3)]
    found = typed("created", [int(time.timestamp()) * in_a_second for time in times])
    assert [(datetime.fromisoformat(text), kind) for text, kind in found] == [
        (time, "dateTime") for time in times
    ]


@pytest.mark.parametrize("key", ["size", "user_id", "population"])
def test_a_large_number_is_no_time(key):
    assert typed(key, [1715328007, 1715414401]) == [
        ("1715328007", "integer"),
        ("1715414401", "integer"),
    ]


def test_verify_counts_what_was_respelt_and_sees_a_wrong_day():
    typed("seen", ["31/12/2024", "05/01/2023"])
    arguments = "verify", "out.nq", "dump/rows.json", "--base", "https://e.org/"
    assert "respelt" in run(*arguments).stdout
    assert json.loads(run(*arguments, "--json").stdout)["respelt"] == {
        "Row /seen (day-month-year)": 2
    }
    write("out.nq", Path("out.nq").read_text().replace("2023-01-05", "2023-05-01"))
    assert "/seen" in run(*arguments, status=1).output


@pytest.mark.parametrize("key", ["rooms", "channels", "seat_list"])
def test_two_items_with_a_comma_are_no_decimal(key):
    assert typed(key, ["12,14", "3", "7,21"]) == ["12,14", "3", "7,21"]


@pytest.mark.parametrize(("key", "last"), [("hours", "7,25"), ("rent", "7,25"), ("litres", "7,05")])
def test_a_decimal_comma_under_another_name_or_before_a_zero(key, last):
    assert typed(key, ["12,14", last]) == [
        ("12.14", "decimal"),
        (last.replace(",", "."), "decimal"),
    ]
