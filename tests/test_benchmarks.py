from benchmarks.figure import Figure, Peer, Share, SpeedUp, table


def test_the_table_gives_ratios_and_marks_what_misses_its_target():
    peer = Peer("theirs", 8.0)
    figures = [
        Share("delay", 2.0, "ms", at_most=0.2, peer=peer),
        SpeedUp("solve", 2.0, "ms", at_least=3, peer=peer),
        Figure("memory", float("nan"), "MB", at_most=400),
    ]
    rows = table(("some", figure) for figure in figures).splitlines()[2:]
    assert [[cell.strip() for cell in row.split("|")[2:-1]] for row in rows] == [
        ["delay", "2 ms", "theirs: 8 ms", "0.25", "<= 0.2 MISSED"],
        ["solve", "2 ms", "theirs: 8 ms", "4x as fast", ">= 3"],
        ["memory", "nan MB", "", "", "<= 400 MISSED"],
    ]
