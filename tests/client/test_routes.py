import pytest

from chainmark_client import ApiError, Client, UnexpectedReply
from tests import make
from tests.client.fakes import reply, scripted_server

pytestmark = pytest.mark.one_database


def test_the_next_page_is_asked_of_the_same_address(server, connected):
    with scripted_server() as elsewhere:
        link = f"{elsewhere.url}/api/v1/things/?cursor=cD0x%3D&search=a%2Bb+c"
        server.replies += [reply({"next": link, "results": [1]})]
        server.replies += [reply({"next": None, "results": [2]})]
        assert connected.list("things", search="a+b c") == [1, 2]
    assert elsewhere.seen == []
    assert [seen.path for seen in server.seen] == [
        "/team/api/v1/things/?search=a%2Bb+c",
        "/team/api/v1/things/?page_size=1000&cursor=cD0x%3D&search=a%2Bb+c",
    ]


@pytest.mark.parametrize("path", ["http://{}/", "//{}/", "../../other", "things#1"])
def test_a_path_cannot_leave_the_api(server, connected, path):
    with pytest.raises(ValueError, match="not a path in the API"):
        connected.get(path.format(f"127.0.0.1:{server.server_port}"))
    assert server.seen == []


def test_a_download_that_breaks_off_starts_again(server, connected, tmp_path):
    server.replies += [reply(b"x" * 100_000, Content_Length=200_000), reply(b"whole")]
    assert connected.download("file", tmp_path / "file").read_bytes() == b"whole"


def test_a_failed_download_leaves_the_earlier_file(server, connected, tmp_path):
    (file := tmp_path / "file").write_text("earlier")
    server.replies += [reply("Sign in")]
    with pytest.raises(UnexpectedReply, match="Sign in"):
        connected.download("file", file)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_it_reads_every_page_of_the_real_site(trivia, project):
    ids = [make.question(project).pk for _ in range(5)]
    assert [row["id"] for row in trivia.iterate("questions?split=train", page_size=2)] == ids
    assert trivia.list("questions", split="test") == []
    assert "name" in trivia.list("generations/models")[0]
    with pytest.raises(ValueError, match="not a list"):
        trivia.list("stats")


def test_it_reaches_any_route(site, trivia, tmp_path):
    assert trivia.patch(name="Quiz")["name"] == site.get("/projects/trivia/")["name"] == "Quiz"
    (file := tmp_path / "größe.csv").write_text("Title,answer\nWhy?,no\n")
    preview = trivia.upload("imports/preview", file, mapping={"question": "Title"})
    assert preview["report"]["first_rows"][0]["question"] == "Why?"
    assert trivia.post("delete", name="Quiz") is None
    assert site.list("projects") == []


def test_a_refusal_has_the_site_s_message_and_code(site, trivia, live_server):
    def refused(call, *arguments, **options):
        with pytest.raises(ApiError) as raised:
            call(*arguments, **options)
        assert not raised.value.may_have_happened
        return raised.value

    empty = refused(trivia.snapshot)
    assert (empty.status, empty.code) == (409, "refused")
    assert str(empty) == "This project has no questions yet. Import some first."
    assert refused(trivia.open_round, chains={"size": "x"}).details[0]["field"] == "chains.size"
    assert refused(site.project, "trivia/rounds?").code == "not_found"
    assert refused(Client, live_server.url, "cm_wrong").code == "authentication_failed"
    # Dropping the filter would accept every annotation.
    assert refused(trivia.request, "POST", "annotations/accept", params={"round": None}).details
