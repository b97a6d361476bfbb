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
