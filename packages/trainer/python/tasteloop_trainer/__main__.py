"""python -m tasteloop_trainer serve MODEL"""

import argparse
import os
import queue
import sys
import traceback

from .channel import Message, Send, describe, follow_parent, open_output


def serve(model: str, send: Send) -> None:
    inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
    follow_parent(inbox.put)
    from .hub import locate

    folder = locate(model, lambda message: send({"progress": {"message": message}}))
    from .network import best_device, load
    from .server import Server

    Server(load(folder, best_device()), send).serve(inbox)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tasteloop_trainer")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("serve", help="answer JSON lines on standard input").add_argument("model")
    arguments = parser.parse_args()
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    send = open_output()
    try:
        serve(arguments.model, send)
    except ModuleNotFoundError as error:
        requirements = os.path.join(os.path.dirname(os.path.dirname(__file__)), "requirements.txt")
        send({"error": f"{sys.executable} lacks {error.name}. Install {requirements} into it.", "mendable": True})
        os._exit(1)
    except Exception as error:
        traceback.print_exc()
        send(describe(error, "Choose a smaller model, or close other programs."))
        os._exit(1)


main()
