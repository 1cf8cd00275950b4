"""Bags as files: ROS's own, ours beside a second reader, and damaged ones."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.reader import make_reader
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, Writer

from hand_puppet_nodes.bags.bag import BagChannel, Entry, topic_list
from hand_puppet_nodes.bags.definitions import define
from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.bags.repair import repair
from hand_puppet_nodes.bags.writer import BagWriter
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.pipeline.summaries import summarise
from tests.support.bags import TYPES, build, read_mcap
from tests.support.commands import handpuppet
from tests.support.data import data_file

STRING = "std_msgs/msg/String"
WORDS = BagChannel("/words", STRING, "string data", TYPES.hash_rihs01(STRING))
STORAGES = pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
TALKER = {"/parameter_events": 0, "/rosout": 10, "/topic": 10}
# As listed with the files.
REAL = {
    "talker_sqlite3": (4.5, TALKER),
    "talker_sqlite3/talker.db3": (4.5, TALKER),
    "talker_mcap": (4.5, TALKER),
    "talker_mcap/metadata.yaml": (4.5, TALKER),
    "topics_and_services_mcap": (0.07, {"/test_service1/_service_event": 4, "/test_topic2": 1}),
    "nav2_turtlebot.mcap": (97.4, {"/odom": 2639, "/tf": 5422, "/tf_static": 1, "/amcl_pose": 135}),
}


def word(number):
    data = TYPES.serialize_cdr(build(STRING, data=f"{number} " + "x" * 500), STRING)
    return Entry(10**18 + number * 10**7, WORDS, bytes(data))


def written(path, storage, count=1000, close=True):
    writer = BagWriter(path, storage)
    for number in range(count):
        writer.write(word(number))
        if number % 100 == 99:
            writer.sync()
    if close:
        writer.close()
    return writer


def contents(path):
    """By rosbags alone, which refuses any damage."""
    with Reader(path) as reader:
        return [(c.topic, time, bytes(data)) for c, time, data in reader.messages()]


def storage_file(folder):
    return next(file for file in folder.iterdir() if file.suffix in (".mcap", ".db3"))


def cut(file, fraction):
    file.write_bytes(file.read_bytes()[: round(fraction * file.stat().st_size)])


def channel_notes(folder):
    with storage_file(folder).open("rb") as file:
        return next(iter(make_reader(file).get_summary().channels.values())).metadata


def fields(tree):
    """Every path of keys in a document."""
    if isinstance(tree, list):
        return {path for item in tree for path in fields(item)}
    items = tree.items() if isinstance(tree, dict) else ()
    return {(key, *path) for key, below in items for path in fields(below) | {()}}


@pytest.mark.parametrize("name", REAL)
def test_ros_bags_are_inspected_and_a_repair_of_a_whole_one_keeps_everything(tmp_path, name):
    path, (seconds, counts) = data_file(f"bags/{name}"), REAL[name]
    summary = summarise(str(path), "")
    assert {topic: summary["topics"][topic]["messages"] for topic in counts} == counts
    assert (summary["duration"], summary["damage"]) == (pytest.approx(seconds, abs=0.05), [])
    assert repair(path, tmp_path / "copy")["lost"].startswith("nothing")
    bag = open_bag(path)
    original = sorted(contents(bag.path if bag.path.is_file() else storage_file(bag.path)))
    assert len(original) == summary["messages"]
    assert sorted(contents(tmp_path / "copy")) == original
    assert sorted((e.channel.topic, e.time, e.data) for e in bag.read(bag.channels)) == original
    copied = summarise(str(tmp_path / "copy"), "")["topics"]
    for topic in counts.keys() & {"/tf", "/tf_static"}:
        assert copied[topic]["latched"] == (topic == "/tf_static")


@pytest.mark.parametrize("mode", [CompressionMode.FILE, CompressionMode.MESSAGE])
def test_a_bag_that_rosbag2_compressed(tmp_path, mode):
    writer = Writer(tmp_path / "bag", version=9)
    writer.set_compression(mode, CompressionFormat.ZSTD)
    with writer:
        writer.write(writer.add_connection("/words", STRING, typestore=TYPES), 5, word(1).data)
    bag = open_bag(tmp_path / "bag")
    assert [entry.data for entry in bag.read(bag.channels)] == [word(1).data]
    with pytest.raises(PuppetError, match="is compressed by rosbag2"):
        repair(tmp_path / "bag", tmp_path / "new")


@STORAGES
def test_our_metadata_has_every_field_of_rosbag2s_own(tmp_path, storage):
    written(tmp_path / "ours", storage, 150)
    theirs = yaml.safe_load(data_file("bags/topics_and_services_mcap/metadata.yaml").read_text())
    ours = yaml.safe_load((tmp_path / "ours/metadata.yaml").read_text())
    assert fields(theirs) <= fields(ours)
    if storage == "mcap":
        theirs = channel_notes(data_file("bags/topics_and_services_mcap"))
        assert (notes := channel_notes(tmp_path / "ours")).keys() == theirs.keys()
        assert notes["topic_type_hash"] == WORDS.digest
    information = ours["rosbag2_bagfile_information"]
    assert (information["message_count"], information["storage_identifier"]) == (150, storage)
    assert information["duration"] == {"nanoseconds": 149 * 10**7}


@STORAGES
@pytest.mark.parametrize("count", [0, 250])
def test_a_bag_that_was_never_closed_opens_as_it_was_last_synced(tmp_path, storage, count):
    writer = written(tmp_path / "open", storage, count, close=False)
    synced = [("/words", entry.time, entry.data) for entry in map(word, range(count // 100 * 100))]
    assert contents(tmp_path / "open") == synced
    if storage == "mcap":
        decoded = read_mcap(tmp_path / "open", indexed=False)["/words"]
        assert [int(m.data.split()[0]) for _, m in decoded] == [*range(len(synced))]
    assert open_bag(tmp_path / "open").tally.total == len(synced)
    writer.close()
    assert len(contents(tmp_path / "open")) == count


def test_an_mcap_with_no_messages_begins_at_zero(tmp_path):
    (writer := BagWriter(tmp_path / "empty", "mcap")).add(WORDS)
    writer.close()
    with storage_file(writer.path).open("rb") as file:
        summary = make_reader(file).get_summary()
    assert [one.message_start_time for one in (summary.statistics, *summary.chunk_indexes)] == [
        0,
        0,
    ]


@STORAGES
def test_a_services_events_are_recorded_with_no_definition(tmp_path, storage):
    kind = "std_srvs/srv/Trigger_Event"
    channel = BagChannel("/verb/_service_event", kind, *define(kind, {}.__getitem__))
    (writer := BagWriter(tmp_path / "bag", storage)).write(word(1)._replace(channel=channel))
    writer.close()
    bag = open_bag(writer.path)
    assert [(e.channel.ros_type, e.data) for e in bag.read(bag.channels)] == [(kind, word(1).data)]


def test_topics_that_are_not_ross_are_named_and_the_rest_is_read(tmp_path):
    with (mixed := tmp_path / "mixed.mcap").open("wb") as file:
        (writer := McapWriter(file)).start()
        for topic, encoding, schema in (
            ("/scene", "protobuf", writer.register_schema("Scene", "protobuf", b"\xff\xfe")),
            ("/words", "cdr", writer.register_schema(STRING, "ros2msg", b"string data")),
        ):
            writer.add_message(writer.register_channel(topic, encoding, schema), 5, word(1).data, 5)
        writer.finish()
    (writer := written(tmp_path / "rows", "sqlite3", 1, close=False)).write(
        word(2)._replace(channel=replace(WORDS, topic="/scene"))
    )
    writer.close()
    with closing(sqlite3.connect(rows := storage_file(writer.path))) as database, database:
        database.execute("UPDATE topics SET serialization_format = 'protobuf' WHERE id = 2")
    for bag in map(open_bag, (mixed, rows)):
        assert [entry.channel.topic for entry in bag.read(bag.channels)] == ["/words"]
        (damage,) = bag.damage
        assert "/scene is left out, since it is protobuf" in damage


def test_a_damaged_sqlite_page_costs_only_its_own_messages(tmp_path):
    file = storage_file(written(tmp_path / "bag", "sqlite3").path)
    content = file.read_bytes()
    start = content.index(word(200).data) // 4096 * 4096
    file.write_bytes(content[:start] + bytes(4096) + content[start + 4096 :])
    assert 990 < repair(tmp_path / "bag", tmp_path / "copy")["recovered_messages"] < 1000
    copy = open_bag(tmp_path / "copy")
    kept = [entry.data for entry in copy.read(copy.channels)]
    assert kept == [word(n).data for n in range(1000) if word(n).data in file.read_bytes()]


def test_a_channel_with_fields_of_a_later_mcap_is_read(tmp_path):
    with (path := tmp_path / "later.mcap").open("wb") as file:
        (writer := McapWriter(file, use_chunking=False)).start()
        schema = writer.register_schema(STRING, "ros2msg", b"string data")
        writer.add_message(writer.register_channel("/words", "cdr", schema, {"k": ""}), 5, b"a", 5)
        writer.finish()
    notes = b"\1\0\0\0k\0\0\0\0"
    path.write_bytes(path.read_bytes().replace(b"\x09\0\0\0" + notes, bytes(4) + b"\xff" * 9))
    assert repair(path, tmp_path / "copy")["topics"] == {"/words": 1}


@STORAGES
def test_a_name_with_odd_characters(tmp_path, storage):
    written(path := tmp_path / "Ann's 50%25 take? #2", storage, 3)
    bag = open_bag(path)
    assert ([entry.data for entry in bag.read(bag.channels)], bag.damage) == (
        [word(number).data for number in range(3)],
        [],
    )
    assert [file.name for file in tmp_path.iterdir()] == [path.name]


@STORAGES
def test_a_full_disk_is_named_and_leaves_the_bag_whole(disk, storage):
    writer = written(disk.folder / "bag", storage, 200, close=False)
    disk.fill()
    with pytest.raises(PuppetError, match=r"bag: cannot be written: .*(No space|disk is full)"):
        [*(writer.write(word(number)) for number in range(200, 400)), writer.sync()]
    assert len(contents(disk.folder / "bag")) == 200


@STORAGES
@pytest.mark.parametrize("with_metadata", [True, False])
def test_repair_recovers_a_cut_bag_and_says_what_was_lost(tmp_path, storage, with_metadata):
    written(bag := tmp_path / "cut", storage)
    cut(storage_file(bag), 0.6)
    if not with_metadata:
        (bag / "metadata.yaml").unlink()
    before = {file: file.read_bytes() for file in bag.iterdir()}
    report = json.loads(handpuppet("bag", "repair", bag, "-o", tmp_path / "new", "--json").stdout)
    count = report["recovered_messages"]
    assert 570 < count <= 610
    assert [data for _, _, data in contents(tmp_path / "new")] == [
        word(n).data for n in range(count)
    ]
    assert "cut off" in report["damage"][0]
    if with_metadata:
        assert report["lost"] == f"{1000 - count} messages, with the last {10 - count / 100:.3f} s"
    else:
        assert "cannot be counted" in report["lost"]
    assert {file: file.read_bytes() for file in bag.iterdir()} == before
    assert summarise(str(bag), "")["messages"] == count


@pytest.mark.parametrize("compression", [CompressionType.ZSTD, CompressionType.LZ4])
def test_a_corrupt_chunk_costs_only_its_own_messages(tmp_path, compression):
    with (tmp_path / "a.mcap").open("wb") as file:
        writer = McapWriter(file, chunk_size=50_000, compression=compression)
        writer.start("ros2")
        schema = writer.register_schema(STRING, "ros2msg", b"string data")
        channel = writer.register_channel("/words", "cdr", schema)
        for entry in map(word, range(1000)):
            writer.add_message(channel, entry.time, entry.data, entry.time)
        writer.finish()
    with Reader(tmp_path / "a.mcap") as reader:
        chunk = reader.storage.chunks[3]
    content = bytearray((tmp_path / "a.mcap").read_bytes())
    content[chunk.chunk_start_offset + chunk.chunk_length // 2] ^= 0xFF
    (tmp_path / "a.mcap").write_bytes(content)
    bag = open_bag(tmp_path / "a.mcap")
    with pytest.raises(PuppetError, match="is damaged; recover it with `handpuppet bag repair`"):
        list(bag.read(bag.channels))
    report = repair(tmp_path / "a.mcap", tmp_path / "new")
    assert report["recovered_messages"] == 1000 - chunk.channel_count[channel]
    assert "corrupt" in report["damage"][0]


def test_corruption_of_our_own_bag_shows(tmp_path):
    written(tmp_path / "bag", "mcap")
    content = (file := storage_file(tmp_path / "bag")).read_bytes()
    file.write_bytes(content.replace(b"555 xxx", b"555 xyx"))
    assert repair(tmp_path / "bag", tmp_path / "new")["lost"] == "100 messages"


def test_a_real_bag_cut_inside_a_compressed_chunk(tmp_path):
    whole = data_file("bags/nav2_turtlebot.mcap")
    cut(shutil.copyfile(whole, tmp_path / "cut.mcap"), 0.6)
    assert repair(tmp_path / "cut.mcap", tmp_path / "new")["recovered_messages"] > 4000
    assert set(contents(tmp_path / "new")) < set(contents(whole))


@STORAGES
def test_any_damage_gives_true_messages_or_one_line(tmp_path, storage):
    written(tmp_path / "whole", storage, 120)
    file, content = (path := storage_file(tmp_path / "whole")), path.read_bytes()
    true = {word(number).data for number in range(120)}

    @settings(max_examples=40)
    @given(st.integers(0, len(content)), st.sampled_from([b"", bytes(9000), b"\xff" * 64]))
    def survives(length, tail):
        file.write_bytes(content[:length] + tail)
        shutil.rmtree(tmp_path / "new", ignore_errors=True)
        try:
            repair(tmp_path / "whole", tmp_path / "new")
        except PuppetError:
            assert not (tmp_path / "new").exists()
        else:  # only the one message that the rubbish completes may be wrong
            assert len({data for _, _, data in contents(tmp_path / "new")} - true) <= 8 * bool(tail)

    survives()


def test_refusals(tmp_path):
    writer = written(tmp_path / "bag", "mcap", 1, close=False)
    writer.add(replace(WORDS, topic="/unused"))
    writer.close()
    (tmp_path / "text.mcap").write_text("hello")
    for path, message in [
        ("absent", "no such bag"),
        (".x", "no such"),
        ("text.mcap", "does not begin"),
    ]:
        with pytest.raises(PuppetError, match=message):
            open_bag(tmp_path / path)
    with pytest.raises(PuppetError, match="exists already"):
        repair(tmp_path / "bag", tmp_path / "bag")
    metadata = tmp_path / "bag/metadata.yaml"
    metadata.write_text(metadata.read_text().replace("format: '1'", "format: '2'"))
    with pytest.raises(PuppetError, match="is a version 2 bag; upgrade"):
        open_bag(tmp_path / "bag")


@pytest.mark.parametrize("text", ["a,/b/c", " a  /b/c ", "['a', \"/b/c\"]", "a; /b/c,"])
def test_topic_lists_as_people_type_them(text):
    assert topic_list(text) == ["a", "/b/c"]
