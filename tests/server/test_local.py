import os
import resource
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import neo4j
import psutil
import pytest

from graphstore.errors import ServerError
from graphstore.server import failures, jvm
from graphstore.server.folder import ServerFolder
from graphstore.server.local import LocalServer


def test_two_first_starts_give_one_server_that_outlives_both_commands(first_starts, own_server):
    _, printed, [pid] = first_starts
    assert [out.strip() for out, _ in printed] == [str(pid)] * 2
    own_server.start()
    assert os.getsid(own_server.status().pid) != os.getsid(0)


def test_the_server_is_the_pinned_neo4j_with_the_memory_asked_for_and_no_telemetry(own_server, ask):
    address = own_server.start()
    assert ask(address, "CALL dbms.components() YIELD versions RETURN versions[0]") == [["5.26.30"]]
    settings = dict(ask(address, "SHOW SETTINGS YIELD name, value"))
    assert settings["server.memory.heap.max_size"] == "384.00MiB"
    for name in "dbms.usage_report.enabled", "client.allow_telemetry", "server.bolt.telemetry.enabled":
        assert settings[name] == "false"


def test_the_server_listens_on_two_loopback_ports_only(own_server):
    own_server.start()
    connections = psutil.Process(own_server.status().pid).net_connections()
    hosts = [c.laddr.ip.removeprefix("::ffff:") for c in connections if c.status == psutil.CONN_LISTEN]
    assert hosts == ["127.0.0.1"] * 2


def test_the_default_password_is_refused(own_server, ask):
    with pytest.raises(neo4j.exceptions.AuthError):
        ask(replace(own_server.start(), password="neo4j"), "RETURN 1")


def test_load_csv_cannot_read_the_users_files(own_server, ask, tmp_path):
    (tmp_path / "mine.csv").write_text("private")
    with pytest.raises(neo4j.exceptions.ClientError, match="Cannot load from URL"):
        ask(own_server.start(), "LOAD CSV FROM $url AS row RETURN row", url=(tmp_path / "mine.csv").as_uri())


def test_only_the_owner_can_read_anything_in_the_home_whatever_the_umask(own_server):
    paths = [own_server.home, *own_server.home.rglob("*")]
    assert len(paths) > 50
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_the_password_is_in_one_file_and_in_no_log_process_list_or_output(first_starts, own_server):
    password = own_server.start().password
    status = own_server.status()
    files = [file for file in status.folder.rglob("*") if file.is_file() and password.encode() in file.read_bytes()]
    assert files == [status.password_file]
    process = psutil.Process(status.pid)
    assert password not in f"{process.cmdline()} {process.environ()} {status} {first_starts}"


def test_after_a_kill_and_a_lost_password_the_next_start_has_the_data_on_the_same_ports(own_server, ask):
    before = own_server.start()
    ask(before, "CREATE (:Survivor {n: 7})")
    killed = own_server.status()
    process = psutil.Process(killed.pid)
    process.kill()
    with suppress(psutil.NoSuchProcess):
        while (process.status(), process.num_threads()) != (psutil.STATUS_ZOMBIE, 1):
            time.sleep(0.01)
    killed.password_file.unlink()
    after = own_server.start()
    assert (after.uri, after.browser_url) == (before.uri, before.browser_url)
    assert after.password != before.password
    assert ask(after, "MATCH (s:Survivor) RETURN s.n") == [[7]]


def test_a_stale_pid_file_never_leads_to_another_process(own_server, tmp_path):
    (tmp_path / "neo4j").mkdir()
    (tmp_path / "neo4j" / "password").write_text("stale")
    (tmp_path / "neo4j" / "ports").write_text("1 2")
    own_server.start()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        for content in bystander.pid, own_server.status().pid, "", "junk", -1, 10**30:
            (tmp_path / "neo4j" / "pid").write_text(str(content))
            assert LocalServer(tmp_path).status() is None
            assert LocalServer(tmp_path).stop() is False
        assert bystander.poll() is None
        bystander.communicate(b"\n")
    assert own_server.status()


def test_db_browser_opens_the_page_and_says_where_the_password_is_without_showing_it(own_server, db):
    address, done = own_server.start(), db("browser", BROWSER="echo opened %s")
    assert f"opened {address.browser_url}" in done.stdout
    assert str(own_server.status().password_file) in done.stdout
    assert address.password not in done.stdout + done.stderr


def test_a_first_start_that_was_killed_leaves_no_process_and_no_half_made_database(tmp_path, spawn):
    folder, command = ServerFolder(tmp_path / "neo4j"), spawn(tmp_path, "server.start()")
    while not folder.database()[0].exists():
        assert command.poll() is None
        time.sleep(0.01)
    command.kill()
    command.communicate()
    assert LocalServer(tmp_path).status() is None
    assert LocalServer(tmp_path).stop()
    assert not any(jvm.works_on(pid, folder.path) for pid in psutil.pids())
    assert not any(path.exists() for path in (*folder.database(), folder.password_file))


def test_status_and_stop_create_nothing(tmp_path):
    server = LocalServer(tmp_path / "home")
    assert (server.status(), server.stop(), list(tmp_path.iterdir())) == (None, False, [])


def test_finding_a_running_server_loads_nothing_heavy(own_server, spawn):
    own_server.start()
    heavy = "{'jgo', 'requests', 'pyarrow', 'numpy', 'filelock'}"
    out, _ = spawn(own_server.home, f"server.start(); print({heavy} & set(sys.modules))").communicate()
    assert out == "set()\n"


def test_a_taken_port_that_the_user_asked_for_gets_the_mend(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("URBANGRAPH_HTTP_PORT", str(taken.getsockname()[1]))
        with pytest.raises(ServerError, match=r"Port \d+ is taken.*URBANGRAPH_HTTP_PORT"):
            LocalServer(tmp_path).start()


def test_a_full_disk_gets_the_mend(tmp_path, monkeypatch):
    monkeypatch.setattr(failures, "RESERVE_BYTES", 2**62)
    with pytest.raises(ServerError, match=r"is full.*Free some space"):
        LocalServer(tmp_path).start()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_java_without_enough_memory_gets_the_mend(tmp_path, spawn):
    limit = f"import resource; resource.setrlimit({resource.RLIMIT_AS}, (2**29, 2**29))"
    _, error = spawn(tmp_path, f"{limit}; server.start()").communicate()
    assert "ServerError: Neo4j did not start: there is too little memory" in error


def test_a_home_that_is_a_file_gets_the_mend(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(ServerError, match=r"Cannot use .*home.*Check the path"):
        LocalServer(tmp_path / "home").start()
