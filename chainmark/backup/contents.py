"""What a backup holds. A new model, and its `FileField`s, are in it without being named here."""

from chainmark.backup.schema import Tables

# These tables are specific to one installation, or would let a reader impersonate a user.
LEFT_OUT = {
    *("sessions.session", "jobs.worker", "accounts.setuplink", "accounts.resetlink"),
    "socialaccount.socialtoken",
}
# Columns that are written as empty text. A database that is not yet migrated may be backed up too.
SERVER_KEYS = {("generation.server", "key"), ("generation.server", "encrypted_key")}
SECRETS = {
    *SERVER_KEYS,
    ("accounts.providercheck", "encrypted_refresh_token"),
    ("annotation.webhook", "encrypted_secret"),
    ("socialaccount.socialapp", "secret"),
}
# Columns that name a folder in the storage.
FOLDERS = {("training.run", "folder"), ("generation.trainedmodel", "folder")}
# `migrate` fills them, so a home with rows only there is still empty.
_FILLED_BY_DJANGO = {"contenttypes.contenttype", "auth.permission"}


def hold_data(tables: Tables) -> bool:
    labels = tables.keys() - LEFT_OUT - _FILLED_BY_DJANGO
    return any(tables[label]._base_manager.exists() for label in labels)
