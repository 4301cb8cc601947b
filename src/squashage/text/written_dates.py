"""Dates as people write them: `31/12/2024`, `Dec 31, 2024`, `31. Dezember 2024 um 18:30`.

The names of months are listed here, since `strptime` would take them from the machine's locale.
"""

import re
import unicodedata
from calendar import monthrange
from functools import lru_cache

from squashage.text.late_patterns import late_pattern

DAY_FIRST, MONTH_FIRST = ORDERS = "day-month-year", "month-day-year"

# In English, German, French, Spanish, Portuguese, Italian and Dutch, without accents.
_MONTHS = [
    "january januar janner janvier janv enero ene janeiro gennaio gen januari",
    "february februar fevrier fevr fev febrero fevereiro febbraio februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril avr abril abr aprile",
    "may mai mayo maio maggio mag mei",
    "june juni juin junio junho giugno giu",
    "july juli juillet juil julio julho luglio lug",
    "august aout agosto ago augustus",
    "september sept septembre septiembre setiembre setembro set settembre",
    "october oktober okt octobre octubre outubro out ottobre ott",
    "november novembre noviembre novembro",
    "december dezember dez decembre diciembre dic dezembro dicembre",
]
_NUMBER_OF = {
    name: number for number, names in enumerate(_MONTHS, 1) for name in (names[:3], *names.split())
}
_WEEKDAY = late_pattern(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? ")
_CLOCK = late_pattern(
    r"(?:,? (?:at |um |a |as |- )?|t)(\d\d?):(\d\d)(:\d\d(?:\.\d{1,9})?)?(?: ?([ap])\.?m\.?)?"
    r"(?: ?(z|utc|gmt)?([+-](?:0\d|1[0-3]):?[0-5]\d)?)(?= \d{4}$|$)",
    re.ASCII,
)
_BETWEEN = r"(?:[./-] ?|[.,]? (?:del? |of )?|[年月년월] ?)"
_PART = r"([0-9]{1,4}|[a-z]{3,10})(?:st|nd|rd|th|er)?"
_DATE = late_pattern(rf"{_PART}{_BETWEEN}{_PART}{_BETWEEN}{_PART}[.日일]?")
_LONGEST = 60


def _plain(text: str) -> str:
    """In lower case, with single spaces, and without accents."""
    text = " ".join(text.lower().split())
    if text.isascii():
        return text
    letters = (one for one in unicodedata.normalize("NFD", text) if not unicodedata.combining(one))
    return unicodedata.normalize("NFC", "".join(letters))


@lru_cache(maxsize=8192)
def as_xsd(text: str, order: str) -> str | None:
    """As `xsd:date` or `xsd:dateTime` spells it. A leading year or a month's name beats `order`."""
    if len(text) > _LONGEST:
        return None
    text, time = _plain(text), ""
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    if clock := _CLOCK.search(text):
        text, time = text[: clock.start()] + text[clock.end() :], _time(*clock.groups(""))
    parts = _DATE.fullmatch(text)
    day = parts and _day(*parts.groups(), order=order)
    return day + time if day and (time or not clock) else None


def _day(first: str, second: str, third: str, *, order: str) -> str | None:
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif first.isalpha() or (order == MONTH_FIRST and second.isdigit()):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    number = int(month) if month.isdigit() and len(month) < 3 else _NUMBER_OF.get(month, 0)
    if not (len(year) == 4 and year.isdigit() and year >= "1000" and 1 <= number <= 12):
        return None
    is_a_day = day.isdigit() and len(day) < 3 and 1 <= int(day) <= monthrange(int(year), number)[1]
    return f"{year}-{number:02}-{day:0>2}" if is_a_day else None


def _time(hours: str, minutes: str, seconds: str, half: str, utc: str, offset: str) -> str:
    """Empty if there is no such time."""
    hour = int(hours)
    if hour > (12 if half else 23) or minutes > "59" or seconds[1:3] > "59":
        return ""
    hour = hour % 12 + 12 * (half == "p") if half else hour
    zone = f"{offset[:3]}:{offset[-2:]}" if offset else "Z" * bool(utc)
    return f"T{hour:02}:{minutes}{seconds or ':00'}{zone}"
