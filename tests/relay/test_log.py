import os

from sentinel.relay.log import MAX_WAITING_BYTES, LogWriter


def test_what_a_full_pipe_wont_take_is_dropped_in_whole_lines_and_the_rest_arrives_in_order():
    unread, written = os.pipe()
    log, count = LogWriter(written), 2 * MAX_WAITING_BYTES // 1000
    for number in range(count):
        log.write(f"{number:0999}\n")
    assert count / 3 < log.dropped < count
    with os.fdopen(unread) as pipe:
        numbers = [int(pipe.readline()) for _ in range(count - log.dropped)]
        assert numbers == sorted(set(numbers))
        log.write("later \ud800\n")
        assert pipe.readline() == "later \\ud800\n"
    os.close(written)
