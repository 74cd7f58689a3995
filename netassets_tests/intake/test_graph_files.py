import gzip
import json

import networkx as nx
import pytest

from netassets.core.errors import InputError
from netassets_tests.intake.network_samples import CONFIDENT, ENTREZ, GRAPH, ROWS, read

# Each node's id is another gene's Entrez id, as one of Cytoscape's may be.
IDS = dict(zip(ENTREZ, reversed(ENTREZ.values()), strict=True))


def graphml(attribute="name", ids=IDS):
    graph = nx.MultiDiGraph()
    graph.add_nodes_from((ids[gene], {attribute: gene} if attribute else {}) for gene in ENTREZ)
    graph.add_edges_from((ids[a], ids[b], {"weight": score}) for a, b, score in ROWS)
    return "\n".join(nx.generate_graphml(graph))


CX = json.dumps(
    [
        {"numberVerification": [{"longNumber": 281474976710655}]},
        *({"nodes": [{"@id": number, "n": gene}]} for gene, number in IDS.items()),
        {"edges": [{"@id": n, "s": IDS[a], "t": IDS[b], "i": "pp"} for n, (a, b, _) in enumerate(ROWS)]},
        {"edgeAttributes": [{"po": n, "n": "score", "v": str(row[2])} for n, row in enumerate(ROWS)]},
    ]
)
CX2 = json.dumps(
    [
        {"CXVersion": "2.0", "hasFragments": False},
        {"attributeDeclarations": [{"nodes": {"name": {"a": "n"}}, "edges": {"score": {"v": 700}}}]},
        {"nodes": [{"id": number, "v": {"n": gene}} for gene, number in IDS.items()]},
        {"edges": [{"s": IDS[a], "t": IDS[b], "v": {} if s == 700 else {"score": s}} for a, b, s in ROWS]},
    ]
)


def cytoscapes_graphml():
    """Cytoscape 3.4 writes no namespace, and declares each key for nodes, some of them several times."""
    types = {"SUID": "long", "shared name": "string", "selected": "boolean", "score": "double"}
    keys = "".join(f'<key attr.name="{n}" attr.type="{t}" for="node" id="{n}"/>' for n, t in types.items())
    node = '<node id="{0}"><data key="SUID">{0}</data><data key="shared name">{1}</data></node>'
    edge = '<edge source="{}" target="{}"><data key="score">{}.0</data></edge>'
    elements = [node.format(number, gene) for gene, number in IDS.items()]
    elements += [edge.format(IDS[a], IDS[b], score) for a, b, score in ROWS]
    graph = f'<graph edgedefault="directed" id="Network">{"".join(elements)}</graph>'
    return f'<?xml version="1.0" encoding="UTF-8" standalone="no"?>\n<graphml>\n{keys * 2}{graph}</graphml>\n'


def yeds_graphml():
    """yEd keeps a node's name in its drawing."""
    spaces = 'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml"'
    keys = '<key for="node" id="d0" yfiles.type="nodegraphics"/>'
    keys += '<key attr.name="weight" attr.type="double" for="edge" id="d1"/>'
    node = (
        '<node id="n{}"><data key="d0"><y:ShapeNode><y:NodeLabel>{}</y:NodeLabel></y:ShapeNode></data></node>'
    )
    edge = '<edge source="n{}" target="n{}"><data key="d1">{}</data></edge>'
    elements = [node.format(number, gene) for gene, number in IDS.items()]
    elements += [edge.format(IDS[a], IDS[b], score) for a, b, score in ROWS]
    return f'<graphml {spaces}>{keys}<graph edgedefault="directed">{"".join(elements)}</graph></graphml>'


FORMATS = {
    "GraphML from Cytoscape": cytoscapes_graphml(),
    "GraphML from yEd": yeds_graphml(),
    "GraphML with names": graphml(),
    "GraphML with labels": graphml("Label"),
    "GraphML with symbols under any heading": graphml("Human Readable Label"),
    "GraphML with symbols for ids": graphml(None, {gene: gene for gene in ENTREZ}),
    "GraphML with Entrez ids": graphml(None, ENTREZ),
    "CX": CX,
    "CX2": CX2,
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "network"


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_graph_and_its_scores(path, kind):
    path.write_bytes(gzip.compress(FORMATS[kind].encode("utf-8-sig")))
    assert read(str(path))[0] == GRAPH
    assert read({"path": path, "min_score": 700})[0] == CONFIDENT


def test_an_unusual_attribute_of_numbers_must_be_named(path):
    text = graphml("approved")
    for gene, number in ENTREZ.items():
        text = text.replace(f">{gene}<", f">{number}<")
    path.write_text(text)
    with pytest.raises(InputError, match=r"`node_name`.*one of: approved, id"):
        read(str(path))
    assert read({"path": path, "node_name": "approved"})[0] == GRAPH


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    "content",
    [
        graphml()[:-40],
        CX[:-40],
        '<?xml version="1.0"?><graph label="XGMML"><node id="1"/></graph>',
        '{"elements": {"nodes": []}}',
        f'<!DOCTYPE g [<!ENTITY e0 "text">{ENTITIES}]><graphml>&e10;</graphml>',
    ],
    ids=["cut GraphML", "cut CX", "XGMML", "Cytoscape.js", "nested entities"],
)
def test_other_content_is_refused_with_a_way_out(path, content):
    path.write_text(content)
    with pytest.raises(InputError, match=r"not a whole (GraphML|CX) file.*save it as SIF"):
        read(str(path))


def test_a_file_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr("netassets.sources.graph_files.MOST_BYTES", 500)
    path.write_text(graphml())
    with pytest.raises(InputError, match="the limit for GraphML and CX"):
        read(str(path))


def test_graphml_by_address_is_no_web_page(server):
    server.put("https://example.org/n.graphml", graphml().encode())
    assert read("https://example.org/n.graphml")[0] == GRAPH
