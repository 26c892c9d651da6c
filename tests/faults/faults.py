"""Each fault strikes, lets people run into it, and ends. It may say what a job can fail of."""

import signal

from tests.processes import kill_family

DISK_IS_FULL = "The disk is full."


def kill_web_server(drill):
    kill_family(drill.site.supervised(drill.site.web))


def kill_web_process(drill):
    drill.random.choice(drill.site.web_processes()).kill()


def kill_worker(drill):
    kill_family(drill.site.supervised(drill.site.worker))
    if drill.hurries:
        # In place of waiting a minute for its heartbeat to be missed.
        drill.site.sql("UPDATE jobs_chunk SET beat_at = '2000-01-01' WHERE state = 'running'")


def kill_job_process(drill):
    drill.site.job_process().kill()


def kill_redis(drill):
    drill.site.redis.kill()
    _carry_on_without_redis(drill)
    drill.site.redis.start()


def freeze_redis(drill):
    """It takes connections and answers none, as when its machine is lost."""
    drill.site.redis.process.send_signal(signal.SIGSTOP)
    _carry_on_without_redis(drill)
    drill.site.redis.process.send_signal(signal.SIGCONT)


def _carry_on_without_redis(drill):
    errors = drill.team.total("requests that met a server error")
    assert drill.staff.start_snapshot(), "No job can be started without Redis."
    drill.site.wait_for(drill.team.all_submit(3))
    drill.linger()
    assert drill.team.total("requests that met a server error") == errors, "The editor needs Redis."


def kill_postgresql(drill):
    errors = drill.team.total("requests that met a server error")
    drill.site.postgres.kill()
    drill.site.wait_for(lambda: drill.team.total("requests that met a server error") > errors)
    drill.linger()
    drill.site.postgres.start()


def fill_home(drill):
    home, staff = drill.site.home, drill.staff
    # At first there is room for part of a file, and then for nothing.
    for room in (drill.random.randrange(4, 64) * 1024, 0):
        home.fill(leaving=room)
        staff.start_import()
        staff.start_snapshot()
    assert staff.ask("GET", ""), "The API cannot be read while the disk is full."
    if drill.site.postgres:
        drill.site.wait_for(drill.team.all_submit(3))
        drill.site.wait_for(lambda: drill.site.sql("SELECT 1 FROM jobs_job WHERE state = 'failed'"))
    else:
        _write_until_refused(drill, home)
    drill.linger()
    home.free()
    return DISK_IS_FULL


def fill_postgresql(drill):
    _write_until_refused(drill, drill.site.data)
    drill.linger()
    drill.site.data.free()
    # With no room for its log, it shuts down.
    drill.site.postgres.start()
    return DISK_IS_FULL


def _write_until_refused(drill, volume):
    """A database has room inside its files, so it takes a while to feel a full disk."""
    errors = drill.team.total("requests that met a server error")

    def is_felt():
        volume.fill()
        return drill.team.total("requests that met a server error") > errors

    drill.site.wait_for(is_felt)


_ANYWHERE = [kill_web_server, kill_web_process, kill_worker, kill_job_process, fill_home]
FAULTS = {
    "sqlite": _ANYWHERE,
    "postgresql": [*_ANYWHERE, kill_redis, freeze_redis, kill_postgresql, fill_postgresql],
}
