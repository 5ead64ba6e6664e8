"""Doing a run. Threads only talk to endpoints: this one thread keeps the budget and writes."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing

from annotate import llm
from annotate.domain.background import jobs
from annotate.domain.errors import Conflict
from annotate.domain.model_runs.control import tokens_spent
from annotate.domain.model_runs.replies import Result, store
from annotate.domain.model_runs.requests import Request, endpoint_for, outstanding
from annotate.models import Job, ModelRun

MAX_FAILURES_IN_A_ROW = 10
CANCEL_CHECK_SECONDS = 1.0


def perform(job: Job) -> None:
    """Safe to call again after a crash: a request whose reply is stored is not made twice."""
    run = ModelRun.objects.select_related("study").get(job=job)
    settled = run.replies.exclude(outcome=llm.Outcome.FAILED).count()
    jobs.report_progress(job, settled, settled + sum(1 for _ in outstanding(run)))
    endpoints = {instrument["endpoint"]: endpoint_for(instrument) for instrument in run.instruments}
    with ExitStack() as stack:
        clients = {name: stack.enter_context(closing(llm.Client(each))) for name, each in endpoints.items()}
        places = min(endpoint.concurrency for endpoint in endpoints.values())
        pool = ThreadPoolExecutor(places, thread_name_prefix="model-run")
        stack.callback(pool.shutdown, wait=False)  # a cancelled run does not wait for a slow reply
        _Dispatcher(job, run, clients, pool, places).drain()


class _Dispatcher:
    def __init__(
        self, job: Job, run: ModelRun, clients: dict[str, llm.Client], pool: ThreadPoolExecutor, places: int
    ) -> None:
        self.job, self.run, self.clients, self.pool, self.places = job, run, clients, pool, places
        self.open: dict[Future[Result], Request] = {}
        self.spent = tokens_spent(run)
        self.failures = 0
        self.streaks = [0] * len(run.instruments)
        self.last_failure = self.halt = ""

    def drain(self) -> None:
        for request in outstanding(self.run):
            while self.open and (len(self.open) >= self.places or not self._affords(request)):
                self._receive()
            if not self.halt and not self._affords(request):
                self.halt = f"The budget of {self.run.budget:,} tokens cannot cover another request. Raise it to go on."
            if self.halt:
                break
            self.open[self.pool.submit(self._ask, request)] = request
        while self.open:
            self._receive()
        if self.halt:
            raise Conflict(self.halt)
        if self.failures:
            raise Conflict(
                f"{self.failures:,} of the requests got no reply. {self.last_failure} Resume to try them again."
            )

    def _affords(self, request: Request) -> bool:
        """Every open request counts at the most that it could cost."""
        longest = self.run.instruments[0]["parameters"]["max_tokens"]
        return (
            self.spent + sum(each.tokens + longest for each in [*self.open.values(), request])
            <= self.run.budget
        )

    def _ask(self, request: Request) -> Result:
        instrument = self.run.instruments[request.instrument]
        parameters = llm.Parameters(**instrument["parameters"])
        try:
            return self.clients[instrument["endpoint"]].complete(
                instrument["model"], request.messages, parameters
            )
        except llm.RequestFailed as failure:
            return failure

    def _receive(self) -> None:
        finished, _ = wait(self.open, CANCEL_CHECK_SECONDS, FIRST_COMPLETED)
        results = [(self.open.pop(future), future.result()) for future in finished]
        self.spent += store(self.job, self.run, results)
        for request, result in results:
            if isinstance(result, llm.RequestFailed):
                self._note_failure(request.instrument, result)
            else:
                self.streaks[request.instrument] = 0

    def _note_failure(self, instrument: int, failure: llm.RequestFailed) -> None:
        self.failures += 1
        self.last_failure = str(failure)
        # A request that was itself at fault, such as an overlong item, says nothing of the endpoint.
        self.streaks[instrument] += not failure.rejected
        if failure.fatal:
            self.halt = str(failure)
        elif self.streaks[instrument] >= MAX_FAILURES_IN_A_ROW:
            self.halt = (
                f"{MAX_FAILURES_IN_A_ROW} requests in a row got no reply. {failure} Resume when it is back."
            )
