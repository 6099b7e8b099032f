"""A docx with each kind of part, written as Word writes it."""

import struct
import zipfile
import zlib

_OFFICE = "http://schemas.openxmlformats.org"
W = f"{_OFFICE}/wordprocessingml/2006/main"
_RELATIONS = f"{_OFFICE}/officeDocument/2006/relationships"
_NAMESPACES = (
    f'xmlns:w="{W}" xmlns:r="{_RELATIONS}" xmlns:v="urn:schemas-microsoft-com:vml" '
    f'xmlns:wp="{_OFFICE}/drawingml/2006/wordprocessingDrawing" '
    f'xmlns:a="{_OFFICE}/drawingml/2006/main" xmlns:pic="{_OFFICE}/drawingml/2006/picture"'
)
_CHANGE = 'w:author="editor" w:date="2026-01-01T00:00:00Z"'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(content)}</w:p>"


def field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{stage}"/></w:r>' for stage in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{result}{end}"


def _table(rows):
    sides = ("top", "left", "bottom", "right", "insideH", "insideV")
    borders = "".join(f'<w:{side} w:val="single" w:sz="4"/>' for side in sides)
    cells = ("".join(f"<w:tc>{paragraph(run(text))}</w:tc>" for text in row) for row in rows)
    grid = '<w:tblGrid><w:gridCol w:w="2400"/><w:gridCol w:w="2400"/></w:tblGrid>'
    head = f"<w:tblPr><w:tblBorders>{borders}</w:tblBorders></w:tblPr>{grid}"
    return f"<w:tbl>{head}{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def _png():
    """A gate: two posts and two beams."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    def colour(x, y):
        return b"\xd0\x30\x20" if y // 8 in (0, 2) or x // 8 in (1, 6) else b"\xff\xff\xff"

    rows = b"".join(b"\0" + b"".join(colour(x, y) for x in range(64)) for y in range(64))
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 64, 64, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


_SIZE = 'cx="330000" cy="330000"'
_PICTURE = (
    f'<w:r><w:drawing><wp:inline><wp:extent {_SIZE}/><wp:docPr id="1" name="gate"/><a:graphic>'
    f'<a:graphicData uri="{_OFFICE}/drawingml/2006/picture"><pic:pic><pic:nvPicPr>'
    '<pic:cNvPr id="1" name="gate"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill>'
    '<a:blip r:embed="image"/><a:stretch/></pic:blipFill><pic:spPr>'
    f'<a:xfrm><a:ext {_SIZE}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr></pic:pic>'
    "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
)
_TEXT_BOX = (
    '<w:r><w:pict><v:rect style="position:absolute;margin-left:60pt;margin-top:4pt;width:250pt;'
    'height:24pt" fillcolor="#fff2cc"><v:textbox><w:txbxContent>'
    f"{paragraph(run('庭は春に公開される。'))}</w:txbxContent></v:textbox></v:rect></w:pict></w:r>"
)
_SUPERSCRIPT = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'
_LINK = '<w:color w:val="0563C1"/><w:u w:val="single"/>'
BODY = [
    paragraph(run("寺の歴史"), properties='<w:pStyle w:val="Heading1"/>'),
    paragraph(
        run("門"),
        '<w:proofErr w:type="spellStart"/>',
        run("は", '<w:rFonts w:hint="eastAsia"/><w:lang w:eastAsia="ja-JP"/>'),
        run("江戸時代", "<w:b/>"),
        run("に再建された。"),
        f'<w:r>{_SUPERSCRIPT}<w:footnoteReference w:id="1"/></w:r>',
    ),
    paragraph(
        run("この寺は"),
        f'<w:hyperlink r:id="link">{run("足利義満", _LINK)}</w:hyperlink>',
        run("によって"),
        f'<w:del w:id="2" {_CHANGE}><w:r><w:delText>1399</w:delText></w:r></w:del>',
        f'<w:ins w:id="3" {_CHANGE}>{run("1397年")}</w:ins>',
        run("に創建された。"),
    ),
    paragraph(
        '<w:bookmarkStart w:id="4" w:name="hall"/>',
        run("本堂は"),
        field('HYPERLINK "https://example.org/list"', run("国宝", _LINK)),
        run("に指定されている。"),
        '<w:bookmarkEnd w:id="4"/>',
    ),
    _table([("建物", "高さ"), ("五重塔", "55メートル")]),
    paragraph(_TEXT_BOX, _PICTURE),
]
_SECTION = (
    '<w:sectPr><w:headerReference w:type="default" r:id="header"/>'
    '<w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="7600" w:h="6200"/>'
    '<w:pgMar w:top="900" w:bottom="900" w:left="500" w:right="500" w:header="400" w:footer="400"/>'
    "</w:sectPr>"
)
_NOTE = paragraph(f"<w:r>{_SUPERSCRIPT}<w:footnoteRef/></w:r>", run(" 古い門は火災で焼失した。"))
_STYLE = (
    '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/>'
    '<w:rPr><w:b/><w:sz w:val="32"/></w:rPr></w:style>'
)


def _relations(targets):
    links = (
        f'<Relationship Id="{name}" Type="{_RELATIONS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if "//" in target else "/>")
        for name, kind, target in targets
    )
    namespace = f"{_OFFICE}/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{"".join(links)}</Relationships>'


def write_docx(path, body=BODY, prolog=""):
    parts = {
        "document": ("document", f"<w:body>{''.join(body)}{_SECTION}</w:body>"),
        "header": ("hdr", paragraph(run("京都の寺"))),
        "footer": ("ftr", paragraph(run("歴史"), "<w:r><w:tab/></w:r>", field("PAGE", run("1")))),
        "footnotes": ("footnotes", f'<w:footnote w:id="1">{_NOTE}</w:footnote>'),
        "styles": ("styles", _STYLE),
    }
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    types = "".join(
        f'<Override PartName="/word/{name}.xml" '
        f'ContentType="{kind}.{name}{".main" * (name == "document")}+xml"/>'
        for name in parts
    )
    types = (
        '<Default Extension="png" ContentType="image/png"/><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}'
    )
    links = [(name, name, f"{name}.xml") for name in list(parts)[1:]]
    links += [("image", "image", "media/gate.png"), ("link", "hyperlink", "https://example.org/")]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        namespace = f"{_OFFICE}/package/2006/content-types"
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{namespace}">{types}</Types>')
        archive.writestr("_rels/.rels", _relations([("a", "officeDocument", "word/document.xml")]))
        archive.writestr("word/_rels/document.xml.rels", _relations(links))
        archive.writestr("word/media/gate.png", _png())
        for name, (root, content) in parts.items():
            archive.writestr(
                f"word/{name}.xml", f"{prolog}<w:{root} {_NAMESPACES}>{content}</w:{root}>"
            )
    return path
