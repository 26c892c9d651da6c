import pytest
from django.db import connection

from jobs.models import Job


@pytest.mark.postgresql
def test_postgresql_compiles_no_query_however_costly_it_seems(db):
    connection.cursor().execute("SET LOCAL jit_above_cost = 0")
    assert "JIT" not in Job.objects.filter(kind="import").explain()
