"""What the tests of limbsmith-dlog share."""

import shutil
import sqlite3
from contextlib import closing

# A safe prime. Its subgroup of 100 bits is too large for rho, and serves kangaroos.
P = 2**101 + 1911


def hop(x, bits):
    return ["--modulus", P, "--base", 4, "--target", pow(4, x, P), "--interval", 0, f"2^{bits}"]


def query(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql).fetchall()


def saved_blocks(path, kind):
    return query(path, f"SELECT items FROM blocks WHERE kind = '{kind}' ORDER BY rowid")


def has_saved(path, least_steps=0):
    try:
        headers = saved_blocks(shutil.copy(path, path.with_name("copy")), "search")
        return any(steps_of(each) >= least_steps for each in headers)
    except (OSError, sqlite3.Error):
        return False


def design_of(header):
    return header[0][:20]


def steps_of(header):
    return memoryview(header[0][24:]).cast("d")[0]
