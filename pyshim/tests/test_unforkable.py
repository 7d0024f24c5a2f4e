import socket

from mutbox_shim.unforkable import connections, shared_by_forks


def test_only_a_connection_that_the_load_leaves_open_counts():
    with socket.socket(socket.AF_UNIX):
        earlier = connections()
        with socket.socket(socket.AF_UNIX):
            assert "socket" in shared_by_forks(earlier)
        assert shared_by_forks(earlier) is None
