from django.db import migrations


class Migration(migrations.Migration):
    # By itself, because PostgreSQL drops no table while the checks of the rows just copied are waiting.
    dependencies = [("learning", "0013_one_kind_of_job")]

    operations = [migrations.DeleteModel("Backtest")]
