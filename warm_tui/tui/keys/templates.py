"""The keys of Templates."""

from warm_tui.tui.keys.key import Key

TEMPLATES_KEYS = (
    Key("open", "enter", "Review example by example; on an example, jump to its source", "Review"),
    Key("run", "r", "Run Hermes with this template; on a lesson, replay it", "Run"),
    Key("keep", "space", "Keep this example, and go to the next", "Keep", "examples"),
    Key("edit", "e", "Edit the fields, a lesson, or an example's intent", "Edit"),
    Key("delete", "d", "Delete the template, or drop a lesson or an example", "Delete"),
    Key("undo", "u", "Undo the last change", "Undo"),
    Key("redo", "U,ctrl+r", "Redo it"),
    Key("seed", "v", "Show the exact seed", "Seed", "templates"),
    Key("approve", "p", "Approve a draft or a request, or make active", "Approve", "templates"),
    Key("deny", "x", "Deny a draft or a request", "Deny", "templates"),
    Key("archive", "z", "Archive", "Archive", "templates"),
    Key("revisions", "h", "Show the revisions, each with a diff and a way back", "Revisions", "templates"),
    Key("trim", "t", "Trim an example's result", "Trim", "examples"),
    Key("join", "C", "Make an example a step of the one above, or undo that"),
    Key("original", "o", "Keep a value that cleaning replaced or suspects"),
    Key("later", "J", "Move an example down", "Down", "examples"),
    Key("earlier", "K", "Move an example up", "Up", "examples"),
    Key("editor", "E", "Edit the template or the example in $EDITOR", "Editor", "examples"),
    Key("filter", "slash", "Filter the templates", anywhere=True),
    Key("rename", "n", "Rename"),
    Key("duplicate", "c", "Duplicate"),
    Key("restore", "R", "Restore a deleted template", anywhere=True),
    Key("build", "b", "Build a template from many sessions", anywhere=True),
    Key("import", "i", "Import a file, or older templates", anywhere=True),
    Key("export", "w", "Export to a file"),
    Key("log", "L", "Show who did what and when", anywhere=True),
)
