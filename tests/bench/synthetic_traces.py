"""Synthetic traces in every format, for timing the readers. Each function takes a record count."""

import gzip
import json

import job_histories

TASKS_PER_JOB = 50


def make_swim(job_count):
    return "".join(f"job{job}\t{3 * job}\t3\t{10**6 * (job % 997)}\t{10**4 * job}\t{job}\n" for job in range(job_count))


def make_csv(job_count):
    return "submit,input (MB),reducers,queue\n" + "".join(f"{3 * job},{job % 997},{job % 5},q{job % 3}\n"
                                                          for job in range(job_count))


def make_history(task_count, name="job_1"):
    maps = [("MAP", f"vm{task % 40}", 6 + task // 160 * 10, 15 + task // 160 * 10, 1e8, 8)
            for task in range(task_count)]
    return job_histories.generate_events(name, maps)


def make_rumen(task_count):
    def make_job(start):
        attempt = {"result": "SUCCESS", "hostName": "/r/a", "startTime": start + 6000, "finishTime": start + 20000,
                   "hdfsBytesRead": 10**8, "resourceUsageMetrics": {"cumulativeCpuUsage": 9000}}
        return {"jobID": f"job_{start}", "outcome": "SUCCESS", "submitTime": start, "launchTime": start + 4000,
                "finishTime": start + 22000,
                "mapTasks": [{"preferredLocations": [{"layers": ["r", "a"]}], "attempts": [attempt]}] * TASKS_PER_JOB}

    return "\n".join(json.dumps(make_job(1000 + 30000 * index), indent=1)
                     for index in range(task_count // TASKS_PER_JOB))


def make_sls(task_count):
    def make_job(start):
        container = {"container.host": "/r/a", "container.start.ms": start + 1000, "container.end.ms": start + 9000,
                     "container.priority": 20, "container.type": "map"}
        return {"am.type": "mapreduce", "job.id": f"job_{start}", "job.start.ms": start, "job.end.ms": start + 10000,
                "job.tasks": [container] * TASKS_PER_JOB}

    return "\n".join(json.dumps(make_job(30000 * index), indent=1) for index in range(task_count // TASKS_PER_JOB))


def make_topology(node_count):
    return "\n".join(json.dumps({"rack": f"rack{rack}", "nodes": [{"node": f"n{rack}-{node}"} for node in range(20)]})
                     for rack in range(node_count // 20))


def make_iostat(report_count):
    def format_report(second):
        return (f"01/{1 + second // 86400:02}/24 {second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}\n"
                "avg-cpu:  %user   %nice %system %iowait  %steal   %idle\n"
                "           9.00    0.00    1.00    0.00    0.00   90.00\n\n"
                "Device            r/s     w/s     rMB/s     wMB/s  %util\n"
                f"sda             {second % 90}.00    2.00     {second % 50}.00      1.00  20.00\n\n")

    return "Linux 6.1.0 (host) \t01/01/24 \t_x86_64_\t(4 CPU)\n\n" + "".join(map(format_report, range(report_count)))


FORMATS = {
    "SWIM": lambda count: make_swim(count).encode(),
    "CSV": lambda count: make_csv(count).encode(),
    "Avro-Json history": lambda count: job_histories.encode_json(make_history(count)).encode(),
    "Avro-Binary history": lambda count: job_histories.encode_binary(make_history(count)),
    "Rumen": lambda count: make_rumen(count).encode(),
    "Rumen, gzipped": lambda count: gzip.compress(make_rumen(count).encode()),
    "SLS": lambda count: make_sls(count).encode(),
    "topology": lambda count: make_topology(count).encode(),
    "iostat": lambda count: make_iostat(count).encode(),
}
