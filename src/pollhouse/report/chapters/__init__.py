"""The report's sections, in page order."""

from pollhouse.report.chapters import accuracy, causes, data_quality, forecast, latest, pollsters, turnout

HEADER_SECTION = latest.LATEST_ELECTION
CHAPTERS = (
    accuracy.CHAPTER,
    pollsters.CHAPTER,
    forecast.CHAPTER,
    causes.CHAPTER,
    turnout.CHAPTER,
    data_quality.CHAPTER,
)
SECTIONS = (HEADER_SECTION, *(section for chapter in CHAPTERS for section in chapter.sections))
