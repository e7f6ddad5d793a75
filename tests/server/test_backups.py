import itertools
import signal
import time

import psutil
import pytest

from graphstore.errors import InputError, MissingDataError, ServerError, UrbanGraphError
from graphstore.schema import FORMAT
from graphstore.server import backups, failures, jvm
from graphstore.server.folder import ServerFolder
from graphstore.server.local import LocalServer
from graphstore.store import check_backup

FILL = """
UNWIND range(1, 500) AS i
CREATE (a:Kept {id: i, text: randomUUID() + 'é', point: point({latitude: rand(), longitude: rand()}), bytes: $bytes})
       -[:TO {starts: [i, 2 * i], weight: rand()}]->(:Kept {id: -i})
WITH a CALL db.create.setNodeVectorProperty(a, 'vector', [rand(), rand(), 1.0])
"""


@pytest.fixture(scope="module")
def graph(ask):
    def graph(address):
        return [
            ask(address, "MATCH (n) RETURN labels(n), properties(n) ORDER BY n.id"),
            ask(address, "MATCH (a)-[r]->(b) RETURN a.id, type(r), properties(r), b.id ORDER BY a.id"),
            ask(address, "SHOW CONSTRAINTS YIELD createStatement"),
        ]

    return graph


@pytest.fixture(scope="module")
def backed_up(first_starts, db, ask, graph, tmp_path_factory):
    """A backup, and the graph that it was taken of."""
    assert db("start").returncode == 0
    address = LocalServer(first_starts[0]).start()
    ask(address, "CREATE CONSTRAINT kept FOR (n:Kept) REQUIRE n.id IS UNIQUE")
    ask(address, FILL, bytes=b"\x00\xff")
    file, before = tmp_path_factory.mktemp("backups") / "city 1.dump", graph(address)
    done = db("backup", file)
    assert done.returncode == 0, done.stderr
    return file, before


def accept(address):
    pass


def test_a_backup_is_one_private_file_and_the_server_is_up_again(backed_up, own_server):
    file, _ = backed_up
    assert list(file.parent.iterdir()) == [file]
    assert file.stat().st_mode & 0o777 == 0o600
    assert own_server.status()


def test_a_backup_that_cannot_be_written_does_not_disturb_the_server(backed_up, own_server, tmp_path):
    status = own_server.status()
    with pytest.raises(InputError, match="never overwrites"):
        own_server.backup(backed_up[0])
    with pytest.raises(InputError, match="no folder"):
        own_server.backup(tmp_path / "absent" / "city.dump")
    assert own_server.status() == status


def test_a_backup_that_was_cut_short_never_gets_its_name(backed_up, tmp_path):
    with pytest.raises(ServerError, match="Free some space"), backups.creating(tmp_path / "city.dump") as stream:
        stream.write(backed_up[0].read_bytes()[:-10])
    assert list(tmp_path.iterdir()) == []


def test_there_is_no_backup_of_a_home_without_a_database(tmp_path):
    with pytest.raises(MissingDataError):
        LocalServer(tmp_path).backup(tmp_path / "city.dump")


def test_no_cut_or_altered_backup_gets_as_far_as_the_server(backed_up, own_server, tmp_path):
    whole, status = backed_up[0].read_bytes(), own_server.status()
    places = [0, 3, 4, *range(20, len(whole), len(whole) // 20), len(whole) - 1]
    cut = [whole[:i] for i in places]
    altered = [whole[:i] + bytes([whole[i] ^ 0x55]) + whole[i + 1 :] for i in places]
    for content in cut + altered:
        (tmp_path / "bad.dump").write_bytes(content)
        with pytest.raises(InputError, match=r"damaged|not a backup"):
            own_server.restore(tmp_path / "bad.dump", accept)
    with pytest.raises(InputError, match="no file"):
        own_server.restore(tmp_path, accept)
    assert own_server.status() == status


def test_a_backup_that_would_fill_the_disk_is_refused(backed_up, own_server, monkeypatch):
    monkeypatch.setattr(failures, "spare_bytes", lambda folder: backed_up[0].stat().st_size)
    with pytest.raises(ServerError, match="no room"):
        own_server.restore(backed_up[0], accept)


def test_a_restore_asks_first(backed_up, own_server, db):
    status, done = own_server.status(), db("restore", backed_up[0])
    assert done.returncode != 0
    assert "--yes" in done.stderr
    assert own_server.status() == status


@pytest.mark.parametrize(
    ("change", "message"),
    [("s.format = s.format + 1", "Upgrade urbangraph"), ("s.format = null", "not of an urbangraph")],
)
def test_the_check_refuses_a_newer_format_and_somebody_elses_database(backed_up, own_server, ask, change, message):
    address = own_server.start()
    ask(address, f"MATCH (s:Schema) SET {change}")
    with pytest.raises(UrbanGraphError, match=message):
        check_backup(address)
    ask(address, "MATCH (s:Schema) SET s.format = $format", format=FORMAT)
    check_backup(address)


def trial_remains(folder):
    scratch = folder / "restoring"
    return scratch.exists() or any(jvm.works_on(pid, scratch) for pid in psutil.pids())


def test_a_backup_that_the_check_refuses_changes_nothing(backed_up, own_server, ask, graph):
    def refuse(address):
        assert graph(address) == backed_up[1]
        raise InputError("not ours")

    ask(own_server.start(), "CREATE (:Later {id: 1000})")
    status, before = own_server.status(), graph(own_server.start())
    with pytest.raises(InputError, match="not ours"):
        own_server.restore(backed_up[0], refuse)
    assert (own_server.status(), graph(status.address)) == (status, before)
    assert not trial_remains(status.folder)


@pytest.mark.parametrize("interruption", [signal.SIGKILL, signal.SIGINT])
def test_a_restore_interrupted_while_it_loads_changes_nothing_and_the_next_command_clears_up(
    backed_up, own_server, spawn, graph, interruption
):
    before, status = graph(own_server.start()), own_server.status()
    handle_interrupts = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = spawn(own_server.home, f"{handle_interrupts}; server.restore({str(backed_up[0])!r}, print)")
    while not any(jvm.works_on(pid, status.folder / "restoring") for pid in psutil.pids()):
        assert command.poll() is None
        time.sleep(0.05)
    command.send_signal(interruption)
    command.communicate()
    assert (graph(own_server.start()), own_server.status()) == (before, status)
    assert not trial_remains(status.folder)


KILL_AT_EVENT = """
def count(event, arguments, events=[]):
    if event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir") and {armed}:
        events.append(event)
        if len(events) == {step}:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
"""


def test_a_restore_killed_while_the_old_store_is_being_deleted_ends_as_the_identical_graph(
    backed_up, own_server, spawn, ask, graph
):
    ask(own_server.start(), "MATCH (n:Kept) WHERE n.id % 2 = 0 DETACH DELETE n")
    kill = KILL_AT_EVENT.format(step=10, armed="(server.home / 'neo4j' / 'restored').exists()")
    command = spawn(own_server.home, f"{kill}server.restore({str(backed_up[0])!r}, lambda address: None)")
    assert command.wait() == -signal.SIGKILL, command.communicate()
    assert graph(own_server.start()) == backed_up[1]


def test_a_kill_at_any_step_of_the_swap_leaves_the_old_files_or_the_new_ones(tmp_path, spawn):
    swap = "backups.commit(server._folder, backups.ServerFolder(server.home / 'neo4j' / 'restoring'))"
    outcomes = []
    for step in itertools.count(1):
        folder = ServerFolder(tmp_path / str(step) / "neo4j")
        for age, place in ("old", folder), ("new", ServerFolder(folder.path / "restoring")):
            for part in place.database():
                part.mkdir(parents=True)
                (part / age).touch()
        kill = KILL_AT_EVENT.format(step=step, armed=True)
        command = spawn(folder.path.parent, f"from graphstore.server import backups{kill}{swap}")
        command.communicate()
        LocalServer(folder.path.parent).stop()
        outcomes.append([file.name for part in folder.database() for file in part.iterdir()])
        assert {path.name for path in folder.path.iterdir()} <= {"data", "lock"}
        if command.returncode != -signal.SIGKILL:
            break
    assert command.returncode == 0
    assert len(outcomes) > 10
    assert outcomes == [["old", "old"]] + [["new", "new"]] * (len(outcomes) - 1)


def test_a_damaged_database_is_named_as_such_and_a_restore_mends_it(backed_up, own_server, db, graph):
    folder = ServerFolder(own_server.home / "neo4j")
    assert own_server.stop()
    (folder.database()[0] / "neostore").write_bytes(b"damaged" * 2000)
    with pytest.raises(ServerError, match=r"damaged.*db restore"):
        own_server.start()
    assert db("restore", backed_up[0], "--yes").returncode == 0
    assert own_server.status() is None
    assert graph(own_server.start()) == backed_up[1]
