import click

from wadpipe.cli.options import PATH
from wadpipe.cli.output import say


@click.command("serve")
@click.argument("recipe", default=".", type=PATH)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on.  [default: a free one]",
)
@click.option("--no-open", is_flag=True, help="Print the address, and do not open a browser.")
def command(recipe: str, port: int, no_open: bool) -> None:
    """Show a project in the browser, live, and change it there.

    With no RECIPE, show this folder, or offer to start a project in it.
    """
    import threading
    import webbrowser

    from wadpipe.serve.server import Server

    server = Server(recipe, port)
    say(server.address)
    click.echo("the page is at that address while this window is open; Ctrl-C stops", err=True)
    if not no_open:
        # With some browsers this returns only when they are closed.
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()


# Too long for --help, so only the reference prints it.
DETAILS = """
The page is the one that [`preview`](#preview) writes, and each save builds the mod again. It needs
a current Chrome, Edge or Firefox. Click a sprite or a graphic to place it, by dragging or by keys:

| Key | What it does |
|---|---|
| Arrows | Move the picture by one pixel, or by 8 with Shift |
| Page Up and Page Down, or `,` and `.` | Show the frame before or after |
| `+`, `-` and the wheel | Zoom. Dragging the space round the picture moves the view. |
| Ctrl+Z | Undo |

A move is saved at once as a [`nudge`](recipe.md#nudge) in the picture's source, so your image files
never change. A rotation and its mirror image move together. Only the recipe's lines concerned
change, and its comments, layout and encoding stay. A folder with no recipe is given one. In a
`wadinfo.txt` the offset goes on the picture's own line, and to keep colours the page writes a
`wadpipe.yaml` that has it as a source.

A file that you drop goes into its kind's folder in the recipe's last `folder` source, or into a new
source called `added`. The page asks before a file replaces another, and Undo brings the old one
back until wadpipe is stopped. The game that you choose goes into the recipe. The engine does not,
because a recipe must never name a program to run.

wadpipe listens on 127.0.0.1 alone, so no other computer reaches it. The address has a random token
that is new at each start, and a request without it, or from another site, is refused. Treat the
address as a password. The page changes only files inside the recipe's folder, wherever links lead,
so a recipe that lies outside has to be edited by hand. An `output` outside the folder is left to
`wadpipe build`, and the page plays a copy in `.wadpipe`.
"""
