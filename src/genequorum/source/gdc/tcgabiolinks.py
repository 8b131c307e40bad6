"""Download count files with TCGAbiolinks' GDCquery and GDCdownload."""

import shutil
from pathlib import Path

from genequorum.rsession import start_r
from genequorum.source.downloads import Cache, FailedAttemptError, checksum, retried
from genequorum.source.gdc.catalogue import CountFile
from genequorum.study.remote import GDC_API

# The package has its address written into many functions, and no option to change it.
# It also unpacks into the working directory.
DOWNLOAD = """
function(project, ids, folder, usual, address) {
  package <- asNamespace("TCGAbiolinks")
  replace <- function(name, value) {
    unlockBinding(name, package)
    assign(name, value, package)
    lockBinding(name, package)
  }
  code <- lapply(Filter(is.function, as.list(package)), deparse)
  code <- Filter(function(lines) address != usual && any(grepl(usual, lines, fixed = TRUE)), code)
  originals <- mget(as.character(names(code)), package)
  home <- setwd(folder)
  on.exit({
    setwd(home)
    for (name in names(originals)) replace(name, originals[[name]])
  })
  for (name in names(code)) {
    replace(name, eval(str2expression(gsub(usual, address, code[[name]], fixed = TRUE)), package))
  }
  tryCatch({
    query <- package$GDCquery(
      project, data.category = "Transcriptome Profiling",
      data.type = "Gene Expression Quantification", workflow.type = "STAR - Counts"
    )
    found <- query$results[[1]]
    query$results[[1]] <- found[found$file_id %in% ids, ]
    package$GDCdownload(query, method = "api", files.per.chunk = 25)
    "some files were absent or failed their checksum"
  }, error = conditionMessage)
}
"""


def download_with_tcgabiolinks(project: str, missing: dict[CountFile, str], cache: Cache) -> None:
    """Move each file that arrives intact to its name in the cache."""
    services, scratch_name = cache.services, f"gdc/{project}/tcgabiolinks"
    scratch = cache.folder / scratch_name
    r = start_r("TCGAbiolinks")
    download = r.evalr(DOWNLOAD)

    def attempt() -> None:
        # A killed run may have left finished files.
        if left := _adopt(scratch, missing, cache):
            scratch.mkdir()
            ids = r.StrSexpVector([file.file_id for file in left])
            problem = download(project, ids, str(scratch), GDC_API, services.gdc)[0]
            if _adopt(scratch, left, cache):
                raise FailedAttemptError(problem)

    with cache.lock(scratch_name):
        retried(attempt, f"{project} with TCGAbiolinks", services)


def _adopt(scratch: Path, files: dict[CountFile, str], cache: Cache) -> dict[CountFile, str]:
    """Empty `scratch` into the cache, and return the files that are still missing."""
    arrived = {path.name: path for path in scratch.rglob("*.tsv")}
    for file, name in files.items():
        if file.name in arrived and checksum(arrived[file.name].read_bytes()) == file.md5:
            arrived[file.name].replace(cache.folder / name)
    shutil.rmtree(scratch, ignore_errors=True)
    return {file: name for file, name in files.items() if not cache.intact(name, file.md5)}
