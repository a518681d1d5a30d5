"""A seeded walk of two windows and the command line over one project, with saves that race and kills in mid-save.

Each window's edit leaves out a new row and each refit raises the seed, so neither may ever go back unasked.
"""

import json
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

from svr_lab.engine.cli.app import main
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import open_project, save_project
from svr_lab.engine.svr.settings import Settings
from tests.gui import actor

ACTOR = [sys.executable, actor.__file__]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "QT_QPA_PLATFORM": "offscreen"}
STEPS_IN_A_SAVE = 8
ACTIONS = ["edit"] * 4 + ["save"] * 6 + ["race"] * 4 + ["refit"] * 2 + ["misdirect"] * 2 + ["kill_window", "kill_refit"]


class Window:
    def __init__(self, project, data_folder):
        command = [*ACTOR, "window", project, data_folder]
        self.process = subprocess.Popen(
            command, env=ENVIRONMENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.do(["open"])

    def send(self, *orders):
        print(json.dumps(orders), file=self.process.stdin, flush=True)

    def reply(self):
        return json.loads(self.process.stdout.readline())

    def do(self, *orders):
        self.send(*orders)
        return self.reply()

    def end(self):
        self.process.kill()
        self.process.communicate()


class SharedWalk:
    def __init__(self, seed, folder):
        self.random, self.folder, self.path = random.Random(seed), folder, folder / "shared.svrlab"
        self.seen, self.marks = Counter(), 0
        self.saved_rows, self.saved_seed = set(), 0
        save_project(Project(generate(Recipe(rows=600)), Settings("rbf", 3, C=1, epsilon=0.3)), self.path)
        self.windows = [Window(self.path, folder / name) for name in "ab"]

    def walk(self, rounds):
        """Each round has all of the actions, in a new order."""
        try:
            for _ in range(rounds):
                for action in self.random.sample(ACTIONS, len(ACTIONS)):
                    self.random.shuffle(self.windows)
                    getattr(self, action)()
                    self.check()
        finally:
            for window in self.windows:
                window.end()

    def check(self):
        on_disk = open_project(self.path)
        assert on_disk.dataset.left_out >= self.saved_rows
        assert on_disk.settings.seed >= self.saved_seed
        self.saved_rows, self.saved_seed = set(on_disk.dataset.left_out), on_disk.settings.seed

    def edit(self):
        self.windows[0].do(self._new_edit())

    def save(self):
        edits = [self._new_edit() for _ in range(self.random.randrange(3))]
        orders = [order for edit in edits for order in (edit, ["save"])] or [["save"]]
        self._follow_up(self.windows[0], self._note(self.windows[0].do(*orders)))

    def race(self):
        """Everyone saves at once."""
        for window in self.windows:
            window.send(self._new_edit(), ["save"])
        if self.random.random() < 0.5:
            self.refit()
        replies = [self._note(window.reply()) for window in self.windows]
        for window, reply in zip(self.windows, replies, strict=True):
            self._follow_up(window, reply)

    def refit(self):
        status = main(self._new_refit())
        self.seen["refits" if status == 0 else "refits refused"] += 1
        self.saved_seed = self.marks if status == 0 else self.saved_seed

    def misdirect(self):
        command = self.random.choice([["generate"], ["export", str(self.path), "--format", "data"]])
        assert main([*command, "--output", str(self.path)]) == 2

    def kill_window(self):
        dying = self.windows[0]
        dying.send(["die after", self.random.randrange(STEPS_IN_A_SAVE)], self._new_edit(), ["save"])
        dying.process.stdout.readline()  # a save that meets a change has fewer steps, and gets as far as its question
        dying.end()
        self.seen["kills"] += 1
        self.windows[0] = Window(self.path, self.folder / f"after-{self.marks}")

    def kill_refit(self):
        command = [*ACTOR, str(self.random.randrange(STEPS_IN_A_SAVE)), *self._new_refit()]
        assert subprocess.call(command, env=ENVIRONMENT) == actor.KILLED
        self.seen["kills"] += 1

    def _note(self, reply):
        """A save that raised no question must be on disk from now on."""
        self.seen["questions" if reply["asks"] else "saves"] += 1
        if not reply["asks"]:
            self.saved_rows |= set(reply["left out"])
        return reply

    def _follow_up(self, window, reply):
        while reply["asks"]:
            self.check()
            choice = self.random.choice(["Reload", "Reload", "Replace", "Cancel"])
            reply = window.do(["answer", choice])
            if choice == "Replace" and not reply["asks"]:
                self.saved_rows, self.saved_seed = set(reply["left out"]), 0

    def _new_edit(self):
        self.marks += 1
        return ["leave out", self.marks]

    def _new_refit(self):
        self.marks += 1
        return ["fit", str(self.path), "--seed", str(self.marks), "--no-validate", "--save", str(self.path)]
