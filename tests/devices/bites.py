"""Shows that the plugin's empty log means something."""

RACY = """
import clyth
import clyth.runtime as clrt

@clyth.kernel
def racy(a):
    i = clrt.get_global_id(0)
    a[i] = a[(i + 100) % len(a)] + 1
"""


def test_a_race_reaches_the_log(clythc, tmp_path, oclgrind_log):
    (tmp_path / "racy.py").write_text(RACY)
    clythc("run", "racy.py", "-a", "a=zeros(300, int32)")
    assert "data race" in oclgrind_log()
