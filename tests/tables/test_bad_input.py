"""Bad input is refused with its row, its column and the remedy."""

import io

import pytest

from nearbest import Bernoulli, Bounded, NearbestError, certify

GOOD = "arm,y\nA,1.5\nA,2\nB,3\nB,4\n"
CASES = [
    ("", {}, "is empty. Check the export"),
    ("\n \n", {}, "is empty. Check the export"),
    ("arm,y\n", {}, "a header but no rows"),
    (GOOD, {"value": "revenue"}, "no column 'revenue'. Use one of 'arm', 'y'"),
    (GOOD + "B,fast\n", {}, "row 6, column 'y': 'fast' is not a number .* empty the cell"),
    ("Title\n\n" + GOOD + "B,no\n", {}, "row 8, column 'y': 'no' is not a number"),
    (GOOD + "B,inf\n", {}, "row 6, column 'y': 'inf' is too large"),
    (GOOD + "B\n", {}, "row 6: the row ends before the column 'y'.* Complete the row"),
    (GOOD + "B,1,5\n", {}, "row 6: a cell lies beyond the last column, 'y'. Remove it"),
    (GOOD + ",5\n", {}, "row 6, column 'arm': the setting is empty. Fill it in"),
    (GOOD + '"B,5\nB,6\n', {}, "row 6: a quote is never closed"),
    ('arm,y\nA,"1,234"\nB,"2,345"\n', {}, "row 2, column 'y': .* could be a decimal mark"),
    ("arm,y\nA,1.5kg\nB,2kg\n", {}, "row 2, column 'y': '1.5kg' is not a number.* Remove any unit"),
    ("arm,y\nA,1.5s\nA,2s\nB,2\n", {}, "row 4, column 'y': '2' is not a time"),
    ("arm,time\n,(ms)\nA,1\nA,2\nB,2\n", {}, "header seems to take two rows"),
    (",time,time\narm,mean,max\nA,1,2\nA,1,2\nB,2,3\n", {"value": "time"}, "two rows|several columns"),
    ("arm,visitors,conversions\nA,9,\nA,7,\nB,8,\n", {}, "Say which columns"),
    ("arm,visitors\nA,9\nB,8\n", {}, "Say which columns"),
    ("arm,y\nA,\nB,\n", {"value": "y"}, "Every outcome .* is empty"),
    ("arm,y\nA,1\nA,2\n", {}, "only one setting"),
    ("arm,y,y\nA,1,2\nB,2,3\n", {"value": "y"}, "several columns named 'y'"),
    ("arm,cost,speed\nA,1,2\nB,2,3\n", {}, "Say which columns .* 'arm', 'cost', 'speed'"),
    ("host,build,y\na,x,1\nb,z,2\n", {}, "holds the setting, with setting: 'host', 'build'"),
    ("arm,wins,n\nA,5,10\nB,11,10\n", {}, "row 3, column 'wins': '11' is more successes than trials"),
    ("arm,wins,n\nA,5,10\nB,-1,10\n", {}, "row 3, column 'wins': '-1' is not a count"),
    ("arm,wins,n\nA,0.5,10\nB,1,10\n", {}, "row 2, column 'wins': '0.5' is not a count"),
    ("arm,wins,n\nA,5,\nB,1,10\n", {}, "row 2, column 'n': the count is empty"),
    ("arm,mean,sd,n\nA,5,-1,9\nB,1,1,9\n", {}, "row 2, column 'sd': '-1' is negative"),
    ("arm,mean,n\nA,5,9\nB,1,9\n", {}, "means without their spread"),
    ("arm,mean,sd\nA,5,1\nB,1,1\n", {"mean": "mean"}, "how many trials each row stands for"),
    ("arm,y,day\nA,1,x\nB,2,z\n", {"setting": "arm", "block": "day"}, "No block .* holds two settings"),
    ("arm,y,day\nA,1,x\nB,2,\n", {"setting": "arm", "block": "day"}, "row 3, column 'day': the block is"),
    (GOOD, {"noise": Bounded(0, 3)}, "row 5, column 'y': '4' lies outside 0 to 3"),
    ("arm,y\nA,1\nB,0.5\n", {"noise": Bernoulli()}, "row 3, column 'y': '0.5' is not 0 or 1"),
    (GOOD, {"where": "arm=C"}, "No row .* has arm=C. The column holds 'A', 'B'"),
    (GOOD, {"where": "arm"}, "not a condition"),
    (GOOD, {"direction": None}, "Say which way is better"),
    (GOOD, {"shape": "concave"}, "A shape needs settings that are numbers"),
    (GOOD, {"value": "y", "count": 3}, "different layouts"),
    (GOOD, {"planned": True, "best_mean": 4}, "makes no use of best_mean"),
    ("arm,y\nA,-1\nB,-2\n", {"within": "5%"}, "needs positive means"),
    ('{"arm": "A", "y": 1}\n{"arm": "B", "y": \n', {}, "line 2, character .* not valid JSON"),
    ('// today\n{"A": [1], "B": [2]}', {}, "line 1, character 1: this is not valid JSON"),
    ("value,params_x,state\n1,a,COMPLETE\n2,b,Done\n", {}, "row 3, column 'state': 'Done' is not a state"),
    (",".join(f"m{i}" for i in range(5001)) + "\n" + "1," * 5000 + "1", {}, "over 5,000 columns. Save it"),
    (b"PAR1 cut short", {}, "cannot be read"),
    (b"PK\x03\x04 cut short", {}, "not a workbook that can be read"),
    (b"\x1f\x8b\x08\x00\x00\x81", {}, "is not text, Parquet or a workbook"),
]


@pytest.mark.parametrize(("content", "keywords", "message"), CASES, ids=[case[2][:30] for case in CASES])
def test_a_bad_file(content, keywords, message):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    with pytest.raises(NearbestError, match=message):
        certify(file, **{"direction": "maximize"} | keywords)


@pytest.mark.parametrize(
    ("data", "keywords", "message"),
    [
        ("no-such-log.csv", {}, "Cannot read no-such-log.csv"),
        (3, {}, "must be a path, a DataFrame or a mapping"),
        ({}, {}, "The mapping is empty"),
        ({"A": [1, "x", 2], "B": [2]}, {}, "row 2, column 'A': 'x' is not a number"),
        ({"A": [1, 2], "B": [2]}, {"paired": True}, "lists of one length"),
        ([1, 2], {}, "has no named fields"),
    ],
)
def test_a_bad_argument(data, keywords, message):
    with pytest.raises(NearbestError, match=message):
        certify(data, direction="maximize", **keywords)
