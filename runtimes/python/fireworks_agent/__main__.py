import os

from .agent import Agent
from .channel import Channel
from .process import set_up_logs

# The native watch is for this process alone.
os.environ.pop("LD_PRELOAD", None)
set_up_logs()
Agent(Channel()).serve()
