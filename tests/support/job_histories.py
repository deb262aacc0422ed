"""Generates Hadoop job history files for jobs with specified task times."""

import io
import json

NAMESPACE = "org.apache.hadoop.mapreduce.jobhistory"
EPOCH_MILLISECONDS = 1_700_000_000_000


def make_record_schema(name, /, **fields):
    return {"type": "record", "name": name, "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


def make_array_schema(items):
    return {"type": "array", "items": items}


COUNTER_SCHEMA = make_record_schema("JhCounter", name="string", value="long")
COUNTER_GROUP_SCHEMA = make_record_schema("JhCounterGroup", counts=make_array_schema(COUNTER_SCHEMA))
COUNTERS_SCHEMA = make_record_schema("JhCounters", groups=make_array_schema(COUNTER_GROUP_SCHEMA))
ATTEMPT_FINISHED_FIELDS = {"taskid": "string", "attemptId": "string", "finishTime": "long", "hostname": "string",
                           "rackname": "string"}
RECORD_SCHEMAS = [
    make_record_schema("JobFinished", finishTime="long", totalCounters=COUNTERS_SCHEMA),
    make_record_schema("JobSubmitted", jobid="string", submitTime="long", jobQueueName=["null", "string"]),
    make_record_schema("AMStarted", startTime="long"),
    make_record_schema("JobInited", launchTime="long", totalMaps="int", totalReduces="int"),
    make_record_schema("TaskStarted", taskid="string", taskType="string", splitLocations="string"),
    make_record_schema("TaskAttemptStarted", taskid="string", attemptId="string", startTime="long",
                       trackerName="string"),
    make_record_schema("MapAttemptFinished", **ATTEMPT_FINISHED_FIELDS, counters="JhCounters"),
    make_record_schema("ReduceAttemptFinished", **ATTEMPT_FINISHED_FIELDS, shuffleFinishTime="long",
                       sortFinishTime="long", counters="JhCounters"),]
RECORD_INDEX_BY_EVENT = {"JOB_FINISHED": 0, "JOB_SUBMITTED": 1, "AM_STARTED": 2, "JOB_INITED": 3, "TASK_STARTED": 4,
                         "MAP_ATTEMPT_STARTED": 5, "REDUCE_ATTEMPT_STARTED": 5, "MAP_ATTEMPT_FINISHED": 6,
                         "REDUCE_ATTEMPT_FINISHED": 7}
SCHEMA = {"namespace": NAMESPACE,
          **make_record_schema("Event", type={"type": "enum", "name": "EventType",
                                              "symbols": list(RECORD_INDEX_BY_EVENT)}, event=RECORD_SCHEMAS)}


def make_counters(**values):
    return {"groups": [{"counts": [{"name": name, "value": int(value)} for name, value in values.items()]}]}


def generate_events(job, tasks, submit=0):
    """Yield the (event type, fields) pairs of a job whose application master starts at 1.5 s and is ready at 4 s.

    Each of ``tasks`` is (kind, node, start, end, input bytes, CPU seconds), with times relative to the submission.
    """
    def to_timestamp(seconds):
        return EPOCH_MILLISECONDS + round(1000 * (submit + seconds))

    map_count = sum(task[0] == "MAP" for task in tasks)
    yield "JOB_SUBMITTED", {"jobid": job, "submitTime": to_timestamp(0), "jobQueueName": "default"}
    yield "AM_STARTED", {"startTime": to_timestamp(1.5)}
    yield "JOB_INITED", {"launchTime": to_timestamp(4), "totalMaps": map_count, "totalReduces": len(tasks) - map_count}
    for task_index, (kind, node, start, end, input_bytes, cpu_seconds) in enumerate(tasks):
        ids = {"taskid": f"task_{task_index}", "attemptId": f"attempt_{task_index}"}
        yield "TASK_STARTED", {"taskid": ids["taskid"], "taskType": kind, "splitLocations": node}
        yield f"{kind}_ATTEMPT_STARTED", {**ids, "startTime": to_timestamp(start), "trackerName": node}
        finished = {**ids, "finishTime": to_timestamp(end), "hostname": node, "rackname": "/rack"}
        if kind == "MAP":
            finished["counters"] = make_counters(HDFS_BYTES_READ=input_bytes, CPU_MILLISECONDS=1000 * cpu_seconds)
        else:
            finished.update(
                shuffleFinishTime=to_timestamp(start), sortFinishTime=to_timestamp(start),
                counters=make_counters(REDUCE_SHUFFLE_BYTES=input_bytes, CPU_MILLISECONDS=1000 * cpu_seconds))
        yield f"{kind}_ATTEMPT_FINISHED", finished
    yield "JOB_FINISHED", {"finishTime": to_timestamp(max(task[3] for task in tasks)), "totalCounters": make_counters()}


def encode_json(history):
    lines = ["Avro-Json", json.dumps(SCHEMA)]
    for kind, event in history:
        wrapped = {key: {"string": value} if key == "jobQueueName" else value for key, value in event.items()}
        record_name = RECORD_SCHEMAS[RECORD_INDEX_BY_EVENT[kind]]["name"]
        lines.append(json.dumps({"type": kind, "event": {f"{NAMESPACE}.{record_name}": wrapped}}))
    return "\n".join(lines) + "\n"


def encode_binary(history):
    import avro.io
    import avro.schema

    schema = avro.schema.parse(json.dumps(SCHEMA))
    kinds, union = (field.type for field in schema.fields)
    stream = io.BytesIO()
    stream.write(f"Avro-Binary\n{json.dumps(SCHEMA)}\n".encode())
    encoder = avro.io.BinaryEncoder(stream)
    for kind, event in history:
        avro.io.DatumWriter(kinds).write(kind, encoder)
        encoder.write_long(RECORD_INDEX_BY_EVENT[kind])
        avro.io.DatumWriter(union.schemas[RECORD_INDEX_BY_EVENT[kind]]).write(event, encoder)
    return stream.getvalue()
