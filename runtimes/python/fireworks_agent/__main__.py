from .agent import Agent
from .channel import Channel
from .process import set_up_logs

set_up_logs()
Agent(Channel()).serve()
