import pytest

from linkcast.reading import File
from linkcast_schemas.errors import InputError


def events(times, heading="when"):
    """Row k links n{k} to n{k+1}, so a layer's sources show which rows fell in it."""
    return f"source\ttarget\t{heading}\n" + "".join(
        f"n{k:02}\tn{k + 1:02}\t{t}\n" for k, t in enumerate(times)
    )


def rows_by_layer(result):
    return [layer.links.source.tolist() for layer in result.network.layers]


def labels(result):
    return [layer.label for layer in result.readback.layers]


@pytest.mark.parametrize(
    "times",
    [
        ["9", "10", "100"],
        ["-1.5", "0.5", "2"],
        ["week 9", "week 10", "Week 11"],
        ["2019-W52", "2020-W1", "2020-W10"],
        ["Q4 2019", "Q1 2020", "Q2 2020"],
        ["Feb", "April", "Sept"],
        ["Nov 2019", "Dec 2019", "Jan 2020"],
        ["spring", "summer", "fall"],
        ["2019-12-31", "2020-1-2", "2020-01-10"],
        ["13/01/2020", "01/02/2020", "02/01/2021"],
        ["01/13/20", "02/01/20", "01/02/21"],
        ["30 Dec 2019", "January 2, 2020", "3-Feb-20"],
        ["2020-01-01 12:30 AM", "2020-01-01 9:00 AM", "2020-01-01 1:00 PM"],
        ["2020-01-01T10:00:00+02:00", "2020-01-01T09:00:00Z", "2020-01-01T08:00:00-05:00"],
        ["9:30", "10:00", "13:15"],
        ["999999999", "1000000000", "1500000000"],
    ],
)
def test_times_sort_in_time_order(reading, times):
    assert rows_by_layer(reading(events([times[2], times[0], times[1]]), time_column="when")) == [
        [1],
        [2],
        [0],
    ]


@pytest.mark.parametrize(
    ("period", "times", "expected", "rows"),
    [
        (
            "hour",
            ["2020-01-01 23:59", "2020-01-02 00:00"],
            ["2020-01-01 23:00", "2020-01-02 00:00"],
            [[0], [1]],
        ),
        ("day", ["20200228", "20200301"], ["2020-02-28", "2020-02-29", "2020-03-01"], [[0], [], [1]]),
        ("day", [1577923199, 1577923200], ["2020-01-01", "2020-01-02"], [[0], [1]]),
        ("day", [1577923199000, 1577923200000], ["2020-01-01", "2020-01-02"], [[0], [1]]),
        ("week", ["2020-12-28", "2021-01-03", "2021-01-04"], ["2020-W53", "2021-W01"], [[0, 1], [2]]),
        ("month", ["1969-12-31", "1970-02-01"], ["1969-12", "1970-01", "1970-02"], [[0], [], [1]]),
        ("quarter", ["2020-03-31", "2020-04-01"], ["2020-Q1", "2020-Q2"], [[0], [1]]),
        (
            "season",
            ["2019-12-01", "2020-02-29", "2020-03-01"],
            ["2019-12 to 2020-02", "2020-03 to 2020-05"],
            [[0, 1], [2]],
        ),
        ("year", [2018, 2020], ["2018", "2019", "2020"], [[0], [], [1]]),
    ],
)
def test_calendar_periods_keep_their_gaps(reading, period, times, expected, rows):
    result = reading(events(times, "date"), period=period)
    assert (labels(result), rows_by_layer(result)) == (expected, rows)


def test_many_times_make_seven_even_layers(reading):
    result = reading(events(range(21), "time"), predict="next")
    assert labels(result) == [f"{k} to {k + 2}" for k in range(0, 21, 3)]
    assert "7 layers, of about equal numbers of rows" in result.readback.summary
    assert len(reading(events(range(16), "layer")).network.layers) == 16


def test_one_time_is_never_split(reading):
    result = reading(events([1] * 6 + [2, 3, 4, 5], "time"), layer_count=3)
    assert rows_by_layer(result) == [[0, 1, 2, 3, 4, 5], [6, 7], [8, 9]]


def test_dates_alone_are_pooled(reading, said):
    result = reading(events(["2020-01-01", "2020-02-01"], "date"))
    assert result.network.layers == ()
    assert "'date'" in said(result, "time_pooled")
    assert reading(events("12", "layer"), predict="pooled").network.layers == ()


def test_seasons_sort_by_their_dates(reading):
    text = events(
        ["Spring\t2\t4\t2007", "Summer\t3\t7\t2006", "Winter\t1\t2\t2007"], "Season\tDay\tMonth\tYear"
    )
    assert labels(reading(text, time_column="season")) == ["Summer", "Winter", "Spring"]
    assert labels(reading(text, predict="next")) == ["2006-07-03", "2007-02-01", "2007-04-02"]
    with pytest.raises(InputError, match="overlap"):
        reading(text + "a\tb\tSummer\t1\t7\t2007\n", time_column="season")


def test_the_fields_that_settle_an_order(reading):
    dates = events(["01/02/2020", "02/01/2020"], "layer")
    assert rows_by_layer(reading(dates, date_order="day_first")) == [[1], [0]]
    assert rows_by_layer(reading(dates, date_order="month_first")) == [[0], [1]]
    assert labels(reading(events(["dry", "wet"], "layer"), layer_order=["Wet", "dry"])) == ["wet", "dry"]
    assert rows_by_layer(
        reading(events(["1\t2021", "9\t2020"], "week\tyear"), time_column=["week", "year"])
    ) == [[1], [0]]


def test_a_last_period_that_stops_early_is_pointed_out(reading, said):
    days = ["2020-01-05", "2020-01-30", "2020-02-02", "2020-02-27", "2020-03-01"]
    for last, warned in (("2020-03-04", True), ("2020-03-29", False)):
        assert (
            bool(said(reading(events([*days, last], "date"), period="month"), "last_layer_incomplete"))
            == warned
        )


def test_one_file_for_each_layer(reading, named):
    texts = ["prey,predator\na,b\nb,c\n", "prey,predator\n", "predator,prey\nb,a\nd,a\nd,a\n"]
    files = [File(f"{name}.csv", text.encode()) for name, text in zip(("z", "y", "x"), texts, strict=True)]
    result = reading(None, layers=files)
    assert [(layer.label, layer.links) for layer in result.readback.layers] == [("z", 2), ("y", 0), ("x", 2)]
    assert (named(result), result.readback.duplicates) == ([("a", "b"), ("a", "d"), ("b", "c")], 1)
    assert reading(None, layers=files, predict="pooled").network.layers == ()


def test_layers_may_be_matrices_or_graphs(reading):
    result = reading(None, layers=[",x,y\na,1,0\nb,0,0\n", ",y,z\nc,1,0\na,1,1\n"])
    assert (result.network.size, rows_by_layer(result)) == (6, [[0], [0, 0, 2]])
    result = reading(None, layers=["*Vertices 2\n*Edges\n2 1\n", "*Vertices 4\n*Edges\n3 2\n"])
    assert (result.network.kind, result.network.size, rows_by_layer(result)) == ("undirected", 4, [[0], [1]])


@pytest.mark.parametrize(
    ("times", "fields", "cause"),
    [
        (["01/02/2020", "02/01/2020"], {}, "(?s)could be 2020-02-01 or 2020-01-02.*'day_first'"),
        (["13/01/2020", "01/13/2020"], {}, "is not a date"),
        (["2020-02-30", "2020-03-01"], {}, "'2020-02-30' is not a date"),
        (["dry", "wet"], {}, "layer_order"),
        (["Dec", "Jan", "Feb"], {}, "layer_order"),
        (["Winter 2020", "Spring 2020"], {}, "layer_order"),
        (["3/7", "7/3"], {}, "layer_order"),
        (["dry", "wet"], {"layer_order": "dry"}, "lacks 'wet'"),
        (["1", "NA"], {}, "row 3: there is no time"),
        (["1", "2"], {"period": "week"}, "needs dates"),
        (["1", "2"], {"layer_count": 3}, "more than the 2 times"),
        (["2000-01-01", "2020-01-01"], {"period": "day"}, "1,000 layers"),
        (["1", "2"], {"period": "day", "layer_count": 2}, "either period or layer_count"),
        (["1", "2"], {"layers": [[("a", "b")]]}, "either as edges or as layers"),
    ],
)
def test_refusals(reading, times, fields, cause):
    with pytest.raises(InputError, match=cause):
        reading(events(times, "layer"), **fields)


@pytest.mark.parametrize(
    ("edges", "layers", "cause"),
    [
        ("prey,predator\na,b\n", (), "time_column"),
        (",a,b\na,0,1\nb,0,0\n", (), "as layers"),
        (None, ["predator,prey\nb,a\n", "b,c\nc,a\n"], "may not run the same way"),
    ],
)
def test_a_forecast_that_the_files_cannot_support(reading, edges, layers, cause):
    with pytest.raises(InputError, match=cause):
        reading(edges, layers=layers, predict="next")
