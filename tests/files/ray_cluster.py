"""Runs a Ray cluster of two nodes on loopback, prints its address, and stops it when standard input ends."""

import os
import sys

os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")

from ray.cluster_utils import Cluster

from reticent.files.cluster import without_dashboard

node = {"num_cpus": 1, "object_store_memory": 200_000_000, "include_dashboard": False}
with without_dashboard():
    cluster = Cluster(initialize_head=True, head_node_args=node)
try:
    cluster.add_node(**node)
    print(cluster.address, flush=True)
    sys.stdin.read()
finally:
    cluster.shutdown()
