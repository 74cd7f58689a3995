"""Networks saved as graphs, with nodes and edges apart: GraphML, and NDEx's CX and CX2."""

import json
import re
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from netassets.core.errors import InputError
from netassets.sources.edge_list import IsGene
from netassets.sources.files import file_kind, open_text
from netassets.sources.layout import column_key
from netassets.sources.sieve import Sieve
from netassets.sources.table import InputTable
from netassets.sources.table.frame import FrameTable

# These files are read whole, and take about 20 times their size in memory.
MOST_BYTES = 50_000_000
BEGINNING = re.compile(r"""\s*(?:(?P<xml><(\?xml|!|graph))|(\[\s*)?\{\s*")""")
# As `column_key` gives them.
NAME_ATTRIBUTES = ("genesymbol", "symbol", "genename", "gene", "displayname", "name", "sharedname", "label")
AS_SIF = "In Cytoscape, choose File > Export > Network to File, and save it as SIF."

Attributes = dict[str, Any]


class Graph(NamedTuple):
    nodes: dict[Any, Attributes]  # by id
    edges: list[tuple[Any, Any, Attributes]]


def open_graph(
    path: Path, member: str | None, node_name: str | None, is_gene: IsGene, sieve: Sieve
) -> InputTable | None:
    """The edges between named genes, or None if the file is neither XML nor JSON."""
    if file_kind(path, member) != "text":
        return None
    with open_text(path, member) as text:
        content = text.read(1024)
        if not (beginning := BEGINNING.match(content)):
            return None
        content += text.read(MOST_BYTES)
    if len(content) > MOST_BYTES:
        raise InputError(
            f"{path} holds more than {MOST_BYTES // 10**6} MB, the limit for GraphML and CX. {AS_SIF}"
        )
    kind, read = ("GraphML", _graphml) if beginning["xml"] else ("CX", _cx)
    try:
        graph = read(content)
        return FrameTable(path, _edge_frame(graph, _gene_names(path, graph, node_name, is_gene, sieve)))
    except InputError:
        raise
    except Exception as error:  # networkx and the walk through JSON fail in many ways on other content
        raise InputError(f"{path} is not a whole {kind} file ({str(error)[:100]}). {AS_SIF}") from None


def _graphml(content: str) -> Graph:
    import networkx as nx

    with warnings.catch_warnings(action="ignore"):  # about keys with no type, which are read as text
        graph = nx.parse_graphml(content.lstrip(), force_multigraph=True)
    defaults = graph.graph["edge_default"]
    return Graph(dict(graph.nodes.data()), [(a, b, defaults | each) for a, b, each in graph.edges.data()])


def _cx(content: str) -> Graph:
    """A CX file is a list of fragments, each of which adds elements to an aspect such as `nodes`."""
    aspects: dict[str, list[Any]] = defaultdict(list)
    for fragment in json.loads(content):
        for aspect, elements in fragment.items():
            aspects[aspect] += elements if isinstance(elements, list) else [elements]
    if "CXVersion" in aspects:
        declared = {
            aspect: each for entry in aspects["attributeDeclarations"] for aspect, each in entry.items()
        }
        nodes = {node["id"]: _cx2_attributes(node, declared.get("nodes", {})) for node in aspects["nodes"]}
        edges = [(e["s"], e["t"], _cx2_attributes(e, declared.get("edges", {}))) for e in aspects["edges"]]
        return Graph(nodes, edges)
    attributes: dict[tuple[str, int], Attributes] = defaultdict(dict)
    for kind in ("node", "edge"):
        for each in aspects[f"{kind}Attributes"]:
            for owner in each["po"] if isinstance(each["po"], list) else [each["po"]]:
                attributes[kind, owner][each["n"]] = each.get("v")
    nodes = {
        node["@id"]: {"name": node.get("n")} | attributes["node", node["@id"]] for node in aspects["nodes"]
    }
    return Graph(
        nodes, [(edge["s"], edge["t"], attributes["edge", edge["@id"]]) for edge in aspects["edges"]]
    )


def _cx2_attributes(element: Attributes, declared: dict[str, Attributes]) -> Attributes:
    """A declaration may give an attribute a short alias `a` and a default `v`."""
    values = element.get("v", {})
    return values | {
        name: values.get(each.get("a"), values.get(name, each.get("v"))) for name, each in declared.items()
    }


def _gene_names(
    path: Path, graph: Graph, node_name: str | None, is_gene: IsGene, sieve: Sieve
) -> dict[Any, str]:
    """Each node's gene. Ids come last: Cytoscape's are numbers, which would pass for Entrez ids."""
    keys = dict.fromkeys(key for attributes in graph.nodes.values() for key in attributes)
    choices = {
        key: {node: str(each.get(key) or "").strip() for node, each in graph.nodes.items()} for key in keys
    }
    choices.setdefault("id", {node: str(node) for node in graph.nodes})
    if node_name is None:
        usual = [key for name in NAME_ATTRIBUTES for key in keys if column_key(key) == name]
        if not keys or not any(str(node).isdecimal() for node in graph.nodes):
            usual.append("id")
        # Words before numbers, which may be a layout's own; then whichever names the most genes.
        genes = {
            key: sum(is_gene(name) and not name.isdecimal() for name in set(names.values()))
            for key, names in choices.items()
        }
        others = [key for key in keys if 2 * genes[key] > len(graph.nodes)]
        node_name = max(usual + others, key=genes.__getitem__, default=None)
        sieve.guessed("attribute of the nodes taken as their gene (`node_name` sets it)", [str(node_name)])
    if node_name not in choices:
        raise InputError(
            f"{path}: set `node_name` to the attribute that holds each node's gene, "
            f"one of: {', '.join(choices)}."
        )
    return choices[node_name]


def _edge_frame(graph: Graph, genes: dict[Any, str]) -> pd.DataFrame:
    """The columns `source` and `target`, and then one for each attribute of the edges."""
    ends = pd.DataFrame(
        [(genes.get(a), genes.get(b)) for a, b, _ in graph.edges], columns=["source", "target"]
    )
    return pd.concat([ends, pd.DataFrame([attributes for *_, attributes in graph.edges])], axis=1)
