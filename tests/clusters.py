"""Clusters, a job whose task 0 starts, and what stops it. Real servers are held to these too.

Each PORT stands for a free one.
"""

OWN = "localhost:PORT1"
BAD = "no valid host:port"
CLUSTER_CASES = [
    *(
        ({"worker": [OWN, address]}, "worker", problem)
        for address, problem in {
            "": "empty address",
            "localhost": BAD,
            "localhost:": BAD,
            "localhost:x": BAD,
            "localhost:-1": BAD,
            "localhost:4294967296": BAD,
            "[::1]": BAD,
            "grpc://localhost:PORT2": "leave out the scheme",
            "localhost/a:PORT2": BAD,
            "localhost:PORT2,": BAD,
            "localhost:PORT2": None,
            "localhost:0": None,
            "localhost:99999": None,
            "[::1]:PORT2": None,
            "::1:PORT2": None,
            "localhost:PORT2,localhost:PORT3": None,
        }.items()
    ),
    *(({name: [OWN]}, name, "aborts") for name in ("my-worker", "1w", "_w", "w.x", "é")),
    *(({name: [OWN]}, name, None) for name in ("my_worker", "Worker", "master", "node")),
    ({"worker": [OWN], "ps": []}, "worker", None),
    ({"worker": {"1": OWN}}, "worker", "has no task 0"),
    ({"worker": [OWN]}, "chief", "'chief' is missing"),
]
