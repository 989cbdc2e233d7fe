"""Reading a report as a user would: its text, tables, pictures and files."""

import csv
import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


def row(cores, runtime_s, threads=1, **others):
    facts = dict(machine="m", app="a", size="s", nodes=1, cores=cores, ranks=cores // threads)
    return {**facts, "threads": threads, "runtime_s": runtime_s, **others}


def as_csv(rows):
    text = io.StringIO()
    columns = dict.fromkeys(name for cells in rows for name in cells)
    writer = csv.DictWriter(text, list(columns))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


class Report(HTMLParser):
    """Writes ROWS as the dataset, and each keyword as a table beside it; then reports on them."""

    def __init__(self, perfcamp, rows=None, dataset=None, **beside):
        super().__init__()
        if rows is not None:
            perfcamp.write("results/dataset.csv", as_csv(rows))
        for name, table in beside.items():
            perfcamp.write(f"results/{name}.csv", as_csv(table))
        self.perfcamp = perfcamp
        self.summary = perfcamp("report", *([dataset] if dataset else [])).stdout
        self.folder = perfcamp / "results/report"
        self.html = (self.folder / "index.html").read_text(encoding="utf-8")
        self.text, self.tables, self.links, self.ids, self.open = "", [], [], [], []
        self.tags = set()
        self.feed(self.html)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.ids += [value for name, value in attributes if name == "id"]
        if tag != "meta":
            self.open.append(tag)
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data + " "
        if self.open and self.open[-1] in ("td", "th"):
            self.tables[-1][-1][-1] += data

    def table(self, column):
        """The rows of the first table that has COLUMN."""
        header, *rows = next(table for table in self.tables if column in table[0])
        return [dict(zip(header, cells)) for cells in rows]

    def csv(self, name, **wanted):
        rows = self.perfcamp.csv(f"results/report/{name}.csv")
        return [cells for cells in rows if wanted.items() <= cells.items()]

    def numbers(self, name, column, **wanted):
        return [float(cells[column]) for cells in self.csv(name, **wanted)]

    def picture(self, name):
        return ElementTree.parse(self.folder / f"{name}.svg").getroot()

    def labels(self, name):
        return [text.text for text in self.picture(name).iter(f"{SVG}text")]

    def check_pictures(self):
        """Each is well formed, and draws only at real places inside its frame."""
        for path in self.folder.glob("*.svg"):
            picture = self.picture(path.stem)
            width, height = float(picture.get("width")), float(picture.get("height"))
            for shape in picture.iter(f"{SVG}path"):
                assert not re.search("nan|inf", shape.get("d")), path
                for x, y in re.findall(r"[ML](-?[\d.]+) (-?[\d.]+)", shape.get("d")):
                    assert 0 <= float(x) <= width and 0 <= float(y) <= height, path
            for shape in picture.iter(f"{SVG}rect"):
                assert not re.search("nan|inf|-", "".join(shape.attrib.values())), path
