from contextlib import closing

import pytest

from voxfold_gateway.roles import Role
from voxfold_gateway.storage.database import Database
from voxfold_gateway.tokens import create_token, find_caller


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with closing(Database(tmp_path_factory.mktemp("clinic"))) as opened:
        yield opened


@pytest.fixture(scope="module")
def new_caller(database):
    def made(site="main", role="clinician", name=""):
        return database.transact(find_caller, database.transact(create_token, Role(role), site, name))

    return made
