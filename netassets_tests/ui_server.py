"""A real `netassets ui`, driven through the GraphQL calls that its pages make."""

import re
import subprocess
from contextlib import suppress

import psutil
import requests

from netassets_tests.running import COMMAND, free_port, wait_until

PATIENCE = 900  # seconds; the machine may be busy
FINISHED = ("SUCCESS", "FAILURE", "CANCELED")


class UI:
    def __init__(self, study, environment=None, results=None):
        self.study, self.results, self.port = study, results or study.parent / "results", free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.log = self.results.parent / f"ui-{self.port}.log"
        command = [*COMMAND, "ui", study, "--results", self.results, "--port", str(self.port)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)

    def __enter__(self):
        try:
            self.token = self.wait(lambda: re.search(rf"{self.address}/\?token=(\S+)", self.log.read_text()))[
                1
            ]
            self.wait(self.assets)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(PATIENCE)

    def wait(self, condition):
        def holds():
            assert self.process.poll() is None, self.log.read_text()
            return condition()

        return wait_until(holds, PATIENCE, pause=1)

    def processes(self):
        command = psutil.Process(self.process.pid)
        return [command, *command.children(recursive=True)]

    def request(self, method, path, **options):
        """A request with no credentials but those given."""
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.address + path, timeout=PATIENCE, **options)

    def ask(self, query, **variables):
        """The answer to a query of one field."""
        headers = {"Authorization": f"Bearer {self.token}"}
        body = {"query": query, "variables": variables}
        answer = self.request("POST", "/graphql", json=body, headers=headers).json()
        assert not answer.get("errors"), answer
        [value] = answer["data"].values()
        return value

    def assets(self, fields=""):
        nodes = self.ask(f"{{assetNodes {{assetKey {{path}} isMaterializable partitionKeys {fields}}}}}")
        return {node["assetKey"]["path"][0]: node for node in nodes}

    def marks(self):
        """FRESH, STALE or MISSING, by asset and partition."""
        query = "query($key: AssetKeyInput!) {assetNodes(assetKeys: [$key]) {staleStatusByPartition}}"
        marks = {}
        for name, node in self.assets("staleStatus").items():
            if node["isMaterializable"] and node["partitionKeys"]:
                for found in self.ask(query, key=node["assetKey"]):
                    pairs = zip(node["partitionKeys"], found["staleStatusByPartition"], strict=False)
                    marks |= {(name, partition): status for partition, status in pairs}
            elif node["isMaterializable"]:
                marks[name, ""] = node["staleStatus"]
        return marks

    def materialize_all(self):
        """Launch the backfill that the button does, and return how it ended."""
        nodes = self.assets()
        launched = self.ask(
            """mutation($assets: [AssetKeyInput!], $cohorts: [String!]) {
                launchPartitionBackfill(backfillParams: {assetSelection: $assets, partitionNames: $cohorts}) {
                    ... on LaunchBackfillSuccess {backfillId} ... on Error {message}}}""",
            assets=[node["assetKey"] for node in nodes.values() if node["isMaterializable"]],
            cohorts=nodes["raw_expression"]["partitionKeys"],
        )
        assert "backfillId" in launched, launched
        query = """query($id: String!) {
            partitionBackfillOrError(backfillId: $id) {... on PartitionBackfill {status}}}"""

        def ended():
            status = self.ask(query, id=launched["backfillId"])["status"]
            return status != "REQUESTED" and status

        return self.wait(ended)

    def launch(self, asset=None, partition=None):
        """Launch a run of one asset or, with none, of the job `refresh`. Returns its id."""
        [repository] = self.ask(
            "{repositoriesOrError {... on RepositoryConnection {nodes {name location {name}}}}}"
        )["nodes"]
        selector = {
            "repositoryName": repository["name"],
            "repositoryLocationName": repository["location"]["name"],
            "jobName": "__ASSET_JOB" if asset else "refresh",
            "assetSelection": [{"path": [asset]}] if asset else None,
        }
        tags = [{"key": "dagster/partition", "value": partition}] if partition else []
        launched = self.ask(
            """mutation($parameters: ExecutionParams!) {launchRun(executionParams: $parameters) {
                __typename ... on LaunchRunSuccess {run {id}} ... on Error {message}}}""",
            parameters={"selector": selector, "executionMetadata": {"tags": tags}},
        )
        assert "run" in launched, launched
        return launched["run"]["id"]

    def runs(self):
        """By id, newest first."""
        found = self.ask("{runsOrError {... on Runs {results {id jobName status tags {key value}}}}}")
        return {run["id"]: run for run in found["results"]}

    def outcome(self, run):
        return self.wait(lambda: (status := self.runs()[run]["status"]) in FINISHED and status)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
