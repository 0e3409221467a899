import errno
import os
import threading

import pytest

from sayso.tree import parallel_filter

ITEMS = [str(number) for number in range(1000)]
MULTIPLES_OF_THREE = {item for item in ITEMS if int(item) % 3 == 0}


def is_multiple_of_three(item):
    return item in MULTIPLES_OF_THREE


@pytest.mark.parametrize("processes", [1, 2, 7])
def test_the_result_does_not_depend_on_the_process_count(processes):
    assert parallel_filter.filter_in_parallel(is_multiple_of_three, ITEMS, processes) == MULTIPLES_OF_THREE


def test_results_larger_than_the_pipe_buffer_all_arrive():
    items = [str(number) for number in range(200_000)]
    assert len(parallel_filter.filter_in_parallel(str.isdigit, items, 2)) == len(items)


def test_a_crashed_worker_omits_its_remaining_items():
    def predicate(item):
        return os._exit(1) if item == "501" else is_multiple_of_three(item)

    assert (
        MULTIPLES_OF_THREE & set(ITEMS[::2])
        < parallel_filter.filter_in_parallel(predicate, ITEMS, 2)
        < MULTIPLES_OF_THREE
    )


def test_a_worker_that_cannot_start_omits_its_items(monkeypatch):
    def fail_fork():
        raise OSError(errno.EAGAIN, "too many processes")

    monkeypatch.setattr(os, "fork", fail_fork)
    assert parallel_filter.filter_in_parallel(is_multiple_of_three, ITEMS, 2) == MULTIPLES_OF_THREE & set(ITEMS[::2])


def test_an_interruption_leaves_no_process_or_pipe(monkeypatch):
    children, fork, parent = [], os.fork, os.getpid()
    monkeypatch.setattr(os, "fork", lambda: children.append(fork()) or children[-1])

    def predicate(item):
        if os.getpid() == parent:
            raise TimeoutError
        return True

    descriptors = os.listdir("/dev/fd")
    with pytest.raises(TimeoutError):
        parallel_filter.filter_in_parallel(predicate, ITEMS * 300, 3)
    assert os.listdir("/dev/fd") == descriptors
    assert len(children) == 2
    for child in children:
        with pytest.raises(ChildProcessError):
            os.waitpid(child, os.WNOHANG)


def test_a_program_with_threads_is_not_forked():
    process_counts = []
    thread = threading.Thread(target=lambda: process_counts.append(parallel_filter.get_process_count()))
    thread.start()
    thread.join()
    assert process_counts == [1]
