import errno

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import TemporaryUploadedFile


@pytest.fixture
def stored(settings):
    def contents():
        files = filter(lambda path: path.is_file(), settings.MEDIA_ROOT.rglob("*"))
        return {str(path.relative_to(settings.MEDIA_ROOT)): path.read_bytes() for path in files}

    return contents


def test_a_file_has_no_name_until_it_is_whole_and_leaves_nothing_if_the_disk_fills(stored):
    class TooLarge(ContentFile):
        def chunks(self):
            yield b"The first half"
            assert not default_storage.exists("a/b.txt")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        default_storage.save("a/b.txt", TooLarge(b""))
    assert stored() == {}


def test_neither_a_stream_nor_an_upload_on_disk_replaces_a_file(stored):
    with TemporaryUploadedFile("b.txt", "text/plain", 3, None) as upload:
        upload.write(b"two")
        upload.flush()
        first, second = (default_storage.save("a/b.txt", f) for f in (ContentFile(b"one"), upload))
    assert (first, stored()) == ("a/b.txt", {first: b"one", second: b"two"})


def test_what_a_killed_process_was_writing_is_deleted_in_time(stored, settings, monkeypatch):
    default_storage.save("a", ContentFile(b""))
    (settings.MEDIA_ROOT / ".partial" / "left").touch()
    default_storage.save("b", ContentFile(b""))
    assert ".partial/left" in stored()
    monkeypatch.setattr("chainmark.storage.ABANDONED_SECONDS", -1)
    default_storage.save("c", ContentFile(b""))
    assert set(stored()) == {"a", "b", "c"}
