import pytest

from paradox_hit.corpora import read_authored_texts
from paradox_hit.errors import InputError


@pytest.fixture
def order_of(write):
    def read_order(times):
        rows = "".join(f"{i};{time}\n" for i, time in enumerate(times))
        return [int(text) for text in read_authored_texts(write("a.csv", "text;time\n" + rows))["text"]]

    return read_order


@pytest.mark.parametrize(
    "times",
    [
        ["100", "9", "10.5"],
        ["1700000000000000003", "1700000000000000001", "1700000000000000002"],
        ["2024-02-01", "2023-12-31", "2024-01-02 18:30"],
        ["2024-01-01T09:00Z", "2024-01-01T12:00+05:30", "2024-01-01T08:00"],
        ["01/03/2024", "13/01/2024", "02/02/2024"],
        ["3/1/24", "1/13/24", "2/2/24"],
        ["5 days ago", "2 years ago", "3 months ago (edited)"],
        ["just now", "a year ago", "11 months ago"],
        ["5m", "3w", "2h"],
        ["Streamed 1 day ago", "2 साल पहले", "1 mo. ago"],
        ["2h", "2024-01-05", "yesterday"],
        ["1 Apr 2024", "Wed Jan 10 20:19:24 +0000 2024", "February 2, 2024"],
    ],
)
def test_times_are_ordered_by_value(order_of, times):
    assert order_of(times) == [1, 2, 0]


@pytest.mark.parametrize("time", ["", "2024"])
def test_absent_or_equal_times_keep_the_order_of_the_file(order_of, time):
    assert order_of([time] * 3) == [0, 1, 2]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/02/2024", "03/04/2024"], "line 2: '01/02/2024' could have the day or the month first"),
        (["13/01/2024", "01/14/2024"], "line 3: '01/14/2024' has the month first"),
        (["2024-01-01", "kal"], "line 3: the time 'kal' is not a date"),
        (["2024-01-01", "18:30"], "line 3: the time '18:30' is not a date"),
        (["1,5", "2"], "line 2: the time '1,5' is not a date"),
        (["2024", ""], "line 3: the time is empty"),
    ],
)
def test_a_time_is_never_guessed(order_of, times, message):
    with pytest.raises(InputError, match=message):
        order_of(times)


@pytest.mark.parametrize(
    ("dates", "clocks"),
    [
        (["2024-01-03", "2024-01-02", "2024-01-02"], ["08:00", "09:15", "18:30"]),
        (["14/01/2024", "13/01/2024", "13/01/2024"], ["1:00 am", "11:15\u202fAM", "1:30 pm"]),
        (["20240103", "20240102", "20240102"], ["800", "915", "1830"]),
        (["2024-01-03", "2024-01-02", "2024-01-02"], ["8.00 am", "12.05 am", "9 pm"]),
        (["2024-01-03", "2024-01-01", "2024-01-02"], ["", "", ""]),
        (["01/02/2024"] * 3, ["2024-02-01 20:00", "2024-02-01 08:00", "2024-02-01 09:00"]),
    ],
)
def test_a_date_and_a_time_of_day_order_together(write, dates, clocks):
    rows = "".join(f"{i},{clock},{date}\n" for i, (date, clock) in enumerate(zip(dates, clocks, strict=True)))
    assert read_authored_texts(write("a.csv", "text,Time,Date\n" + rows))["text"][:] == ["1", "2", "0"]
    columns = {"time": "at", "date": "day"}
    assert read_authored_texts(write("b.csv", "text,at,day\n" + rows), columns=columns)["text"][:] == [
        "1",
        "2",
        "0",
    ]


def test_a_column_can_be_ignored(write):
    path = write("a.jsonl", '{"text": "ek", "author": {"id": 1}, "time": "kal", "date": "parson"}')
    assert read_authored_texts(path, columns={"time": "", "author": ""}).to_list() == [
        {"author": "", "text": "ek"}
    ]
    with pytest.raises(InputError, match="text column is needed"):
        read_authored_texts(path, columns={"text": ""})


def test_where_order_does_not_matter_a_bad_time_is_only_a_warning(write, caplog):
    path = write("a.csv", "text,time\nek,kal\ndo,2024\n")
    assert read_authored_texts(path, needs_order=False)["text"][:] == ["ek", "do"]
    assert "'kal' is not a date" in caplog.text
