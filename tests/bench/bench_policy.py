"""`policy --against`, and ten times the rows for it and for `compare`."""

from tests.bench.timing import Command, medians, show
from tests.policies import exported, saved, without
from tests.support import KLASSPLAN


def sizes(count: int) -> str:
    """The same ten in turn, so that ten times the rows are ten times the work."""
    return ",".join(f"{1 + n % 10 * 3}g" for n in range(count))


def growth(what: str, few: Command, many: Command) -> None:
    short, long = medians(few, many, rounds=3, statuses=(0, 1))
    show(what, f"{long * 1e3:.0f} / {short * 1e3:.0f} ms = {long / short:.1f}x", "13x at most", long / short <= 13)


against = [KLASSPLAN, "policy", "--release", "25", "--cpu", "aarch64", "--against"]
against.append(str(saved(without(exported("aarch64", 25), "eor"))))
(taken,) = medians(against, rounds=5, statuses=(1,))
show("policy --against, 1,956 rows on aarch64 without eor", f"{taken * 1e3:.0f} ms", "under 1 s", taken < 1)
growth("policy --against, 14,000 rows against 1,400", *([*against, "--heap", sizes(n)] for n in (10, 100)))

compare = [KLASSPLAN, "compare", "--cpu", "x86_64,aarch64,riscv64,s390x", "--release", "21,25,26,27"]
growth("compare, 6,400 rows of text against 640", *([*compare, "--memory", sizes(n)] for n in (40, 400)))
