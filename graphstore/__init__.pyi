from .city import City as City
from .errors import InputError as InputError
from .errors import MissingDataError as MissingDataError
from .errors import ServerError as ServerError
from .errors import UrbanGraphError as UrbanGraphError
from .ledger import Ledger as Ledger
from .store import Store as Store
from .store import connect as connect
