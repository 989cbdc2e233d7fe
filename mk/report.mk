# The report's style sheet is compiled in.

$(BUILD)/obj/report/page.o: report/page.css
