"""`mesh stop`. It reads no settings, so that a mistake in them cannot keep a mesh running."""

from scripts.runtime.stop_signals import end_mesh
from scripts.views.terminal import HomeOption, new_app, say
from shared.config.home import Home

app = new_app()


@app.command(epilog="Example: mesh stop")
def stop(home_folder: HomeOption = None) -> None:
    """Stop Oddsmesh, and all its spending. A duel in progress goes on at the next start."""
    runtime = Home.find(home_folder).runtime
    if state := runtime.supervisor():
        end_mesh(runtime, state)
    say("Oddsmesh has stopped." if state else "Oddsmesh is not running in this home.")
